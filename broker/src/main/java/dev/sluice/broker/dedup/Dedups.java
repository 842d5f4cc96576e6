package dev.sluice.broker.dedup;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import dev.sluice.broker.dedup.kept.Memory;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Operator;
import dev.sluice.broker.operator.Operators;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.predicate.query.Dedup;
import dev.sluice.predicate.query.Durations;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.DedupCursor;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** DEDUP at one broker, for its own subscribers and for those elsewhere. Used on the loop. */
public final class Dedups implements Operators {
  /** Beside what it shares, a DEDUP query holds about as much heap as this many filters. */
  private static final int FILTERS_PER_QUERY = 512;

  /** All that a judge's memory depends on. */
  record Standing(ByteString digest, DedupCursor history, List<Lineage> lineages) {}

  private final Services services;
  private final int limit;
  private final Memory memory;
  private final Sieves sieves;
  private final Set<DedupOperator> running = new LinkedHashSet<>();
  private final Idle<Standing, Judge> idle;

  /** Starts to answer other brokers. */
  public Dedups(Services services) {
    this.services = services;
    this.limit = Math.max(1, services.context().limits().queries() / FILTERS_PER_QUERY);
    this.memory = new Memory(services.context().limits().stateBytes());
    this.sieves = new Sieves(services, memory, limit);
    this.idle = new Idle<>(services.context(), judge -> services.context().offload(judge::close));
  }

  @Override
  public boolean runs(Query query) {
    return query.operation().orElse(null) instanceof Dedup;
  }

  @Override
  public Operator open(Host host) {
    return new DedupOperator(this, services, host);
  }

  /** Counts an operator in, or returns why not. */
  Optional<String> admit(DedupOperator operator) {
    if (running.size() >= limit) {
      services.context().count(Counter.REFUSED_QUERIES);
      return Optional.of(Sieves.atLimit(services, limit));
    }
    running.add(operator);
    return Optional.empty();
  }

  void forget(DedupOperator operator) {
    running.remove(operator);
  }

  Judge newJudge(Recipe recipe) {
    idle.trim(limit - running.size(), memory.isScarce());
    return new Judge(recipe, memory, services.scratch());
  }

  void keepIdle(Standing standing, Judge judge) {
    idle.put(standing, judge);
  }

  @Nullable Judge takeIdle(Standing standing) {
    return idle.take(standing);
  }

  @Override
  public void explain(Query query, Plan.Builder plan, Runnable done) {
    Recipe recipe = Recipe.of(query);
    Dedup dedup = recipe.dedup();
    String keys = Descriptions.shorten(dedup.keys().stream().map(Expr::sql).collect(joining(", ")));
    plan.addDedup(
        "Each origin drops repeats of %s within %s, before they travel."
            .formatted(keys, Durations.sql(dedup.spanNanos())));
    plan.addDedup(
        dedup.isApproximate()
            ? "It holds fingerprints, not keys, and wrongly drops at most 1 new reading in %d."
                .formatted(Math.round(1 / dedup.errorRate()))
            : "It is exact: a counting filter proves a key new, and a cache or the disk settles the"
                + " rest.");
    plan.addDedup(
        services.topology().origins(query.stream()).size() > 1
            ? "Of each dropped reading it sends %s, and '%s' decides between the origins."
                .formatted(Descriptions.of(recipe.echoed()), services.topology().self().name())
            : "While the stream has one origin, only the rows that it keeps are sent.");
    services
        .topology()
        .origins(query.stream())
        .forEach(origin -> plan.addOrigins(services.topology().describe(origin)));
    done.run();
  }

  @Override
  public void report(Status.Builder status, int most, Predicate<String> streams) {
    Stream.of(
            sieves.report(),
            running.stream().flatMap(operator -> operator.report().stream()),
            idle.values().map(judge -> judge.report("subscriber", true)))
        .flatMap(Function.identity())
        .limit(most)
        .forEach(status::addDedups);
    status.putCounters("dedup_filter_bytes", memory.filterBytes());
  }
}
