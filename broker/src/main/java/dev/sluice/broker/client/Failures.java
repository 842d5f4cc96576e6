package dev.sluice.broker.client;

import dev.sluice.broker.access.Grant.Action;
import dev.sluice.broker.access.Principal;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.proto.wire.Failure;
import java.util.Optional;

/** Says why a request was not served. */
public final class Failures {
  private Failures() {}

  /** Blames a place in a query. */
  public static Failure.Builder of(QueryException fault) {
    return badRequest(fault.reason()).setLine(fault.line()).setColumn(fault.column());
  }

  /** Blames the client's grants. */
  public static Failure.Builder denied(String reason) {
    return Failure.newBuilder().setDenied(true).setReason(reason);
  }

  /** Returns why a client may not ask a query, if it lacks a grant for any side of it. */
  public static Optional<Failure.Builder> denial(Principal client, Query query) {
    return query.sources().stream()
        .flatMap(source -> client.refusal(Action.SUBSCRIBE, source).stream())
        .findFirst()
        .map(Failures::denied);
  }

  /** Blames what was asked. */
  public static Failure.Builder badRequest(String reason) {
    return Failure.newBuilder().setBadRequest(true).setReason(reason);
  }
}
