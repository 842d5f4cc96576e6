package dev.sluice.broker.join;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.join.gather.Forecast;
import dev.sluice.broker.join.gather.Gatherer;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.join.gather.SideSpec;
import dev.sluice.broker.join.site.Sessions;
import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Operator;
import dev.sluice.broker.operator.Operators;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Join;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A broker's joins: those of its subscribers, and its origins' part in anyone's. */
public final class Joins implements Operators {
  /** Replays are kept apart, so that live pairs never queue behind their readings. */
  private record Key(SideSpec left, SideSpec right, boolean isOneTime) {}

  private final Services services;
  private final JoinOptions options;
  private final Memory memory;
  private final Sessions sessions;
  private final Map<Key, Gatherer> shared = new HashMap<>();

  /** Every gatherer at work, with the query that it was made for. */
  private final Map<Gatherer, Query> gatherers = new LinkedHashMap<>();

  /** Starts to serve other brokers' joins. */
  public Joins(Services services, JoinOptions options) {
    this.services = services;
    this.options = options;
    this.memory = new Memory(services.context().limits().stateBytes(), services.scratch());
    this.sessions = new Sessions(services, memory);
    Chore reroute =
        new Chore(
            services.context().loop(),
            () -> List.copyOf(gatherers.keySet()).forEach(Gatherer::onRoutesChanged));
    services.topology().onRoutesChanged(reroute::soon);
    services.topology().onOrigin(origin -> gatherers.keySet().forEach(g -> g.onOrigin(origin)));
  }

  @Override
  public boolean runs(Query query) {
    return query.operation().orElse(null) instanceof Join;
  }

  @Override
  public Operator open(Host host) {
    Join join = (Join) host.query().operation().orElseThrow();
    Key key =
        new Key(
            SideSpec.of(join, join.left(), host.timeRange(join.left().stream())),
            SideSpec.of(join, join.right(), host.timeRange(join.right().stream())),
            host.isOneTime());
    Gatherer gatherer =
        shared.compute(
            key, (k, old) -> old == null || old.hasFailed() ? gatherer(key, host.query()) : old);
    Runnable onClosed =
        () -> {
          if (gatherer.listeners().isEmpty()) {
            shared.remove(key, gatherer);
            close(gatherer);
          }
        };
    JoinOperator operator = new JoinOperator(services.context(), host, join, gatherer, onClosed);
    gatherer.listeners().add(operator);
    return operator;
  }

  private Gatherer gatherer(Key key, Query query) {
    Gatherer gatherer = new Gatherer(services, memory, options, key.left, key.right);
    gatherers.put(gatherer, query);
    return gatherer;
  }

  private void close(Gatherer gatherer) {
    if (gatherers.remove(gatherer) != null) {
      gatherer.close();
    }
  }

  @Override
  public void explain(Query query, Plan.Builder plan, Runnable done) {
    Join join = (Join) query.operation().orElseThrow();
    Plan.Join.Builder part = plan.clearFilter().clearFields().getJoinBuilder();
    part.setLeft(describe(join.left())).setRight(describe(join.right()));
    if (!join.across().equals(Expr.TRUE)) {
      part.setAcross(Descriptions.shorten(join.across().sql()));
    }
    Key key =
        new Key(
            SideSpec.of(join, join.left(), Expr.TRUE),
            SideSpec.of(join, join.right(), Expr.TRUE),
            false);
    part.setShared(shared.containsKey(key));
    Gatherer gatherer = gatherer(key, query);
    Runnable finish =
        () -> {
          close(gatherer);
          done.run();
        };
    Forecast.make(gatherer, origins(join.left()), origins(join.right()), part, finish);
  }

  private List<Origin> origins(Join.Side side) {
    return List.copyOf(services.topology().origins(side.stream()));
  }

  private static Plan.Join.Side.Builder describe(Join.Side side) {
    Plan.Join.Side.Builder described =
        Plan.Join.Side.newBuilder()
            .setStream(side.source().toString())
            .setFilter(Descriptions.of(side.keys().where()))
            .setFields(Descriptions.of(side.fields()));
    for (Query.Output part : side.keys().outputs()) {
      described.addKeys(Descriptions.shorten(part.expr() == null ? "" : part.expr().sql()));
    }
    return described;
  }

  @Override
  public void report(Status.Builder status, int limit, Predicate<String> streams) {
    gatherers.entrySet().stream()
        .limit(limit)
        .forEach(
            each ->
                status.addJoins(
                    each.getKey().report().setQuery(Descriptions.shorten(each.getValue().sql()))));
    status
        .putCounters("join_sessions", sessions.count())
        .putCounters("join_memory_bytes", memory.usedBytes())
        .putCounters("join_spills", memory.spills());
  }
}
