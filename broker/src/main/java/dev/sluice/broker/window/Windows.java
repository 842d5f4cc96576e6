package dev.sluice.broker.window;

import dev.sluice.broker.operator.HopByHop;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Operator;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.broker.window.exchange.Exchange;
import dev.sluice.broker.window.exchange.Panes;
import dev.sluice.broker.window.partial.Room;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.Windowing;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;
import java.util.function.Predicate;

/** One broker's windows: for its own subscribers, and for those beyond its links. */
public final class Windows implements HopByHop {
  private final Services services;
  private final Room room;
  private final Exchange exchange;

  /** Starts to serve other brokers. */
  public Windows(Services services) {
    this.services = services;
    this.room = new Room(services.context().limits().stateBytes(), services.scratch());
    this.exchange = new Exchange(services, room);
  }

  @Override
  public boolean runs(Query query) {
    return query.operation().filter(Windowing.class::isInstance).isPresent();
  }

  @Override
  public Operator open(Host host) {
    return new WindowOperator(host, services, exchange, room);
  }

  @Override
  public void explain(Query query, Plan.Builder plan, Runnable done) {
    plan.setPanes(Descriptions.shorten(Panes.of(query).orElseThrow().describe()));
    done.run();
  }

  @Override
  public Plan.Hop.Builder preview(Origin origin, Query query) {
    return exchange.preview(origin, Panes.of(query).orElseThrow());
  }

  @Override
  public void report(Status.Builder status, int limit, Predicate<String> streams) {
    exchange
        .flows()
        .filter(flow -> streams.test(flow.getStream()))
        .limit(limit)
        .forEach(status::addFlows);
    status.putCounters("window_state_bytes", room.usedBytes());
    status.putCounters("window_spills", room.spills());
  }
}
