package dev.sluice.broker.operator;

import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;
import java.util.function.Predicate;

/** One kind of operator at one broker, with whatever its queries share. Used on the loop. */
public interface Operators {
  /** Returns whether a query is of this kind. */
  boolean runs(Query query);

  /** Makes the operator for a host's query. It must not call the host back until it is reviewed. */
  Operator open(Host host);

  /** Fills in how a query would be served, changing nothing, and then runs {@code done}. */
  void explain(Query query, Plan.Builder plan, Runnable done);

  /** Adds up to {@code limit} entries to a report, with flows only of the {@code streams}. */
  void report(Status.Builder status, int limit, Predicate<String> streams);
}
