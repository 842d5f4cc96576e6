package dev.sluice.broker.core;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Route;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.wire.Status;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Gathers what {@code sluice status} shows. */
final class Reports {
  /** The most flows, subscribers and origins that are listed, so that a report fits a frame. */
  private static final int MAX_LISTED = 1000;

  private Reports() {}

  /** Leaves out what the asker may not see before it cuts a list, so none of that takes a place. */
  static Status status(Core core, Collection<Log.OriginState> origins, Principal asker) {
    Status.Builder status = Status.newBuilder().setName(core.topology.self().name());
    addSites(core.topology, status);
    core.topology.links().forEach(link -> status.addLinks(link.report()));
    origins.stream()
        .filter(each -> asker.isAdmin() || asker.mayKnowOf(Source.of(each.stream())))
        .limit(MAX_LISTED)
        .forEach(
            each -> status.addOriginsBuilder().setStream(each.stream()).setReadings(each.head()));
    status.addAllMissing(core.unmetPeers.addresses());
    addFlows(core, status, stream -> asker.isAdmin() || asker.maySubscribe(stream));
    core.clients.report(status, MAX_LISTED, asker);
    core.space.report(status);
    core.mqtt().report(status);

    core.context.counts().forEach((counter, count) -> status.putCounters(counter.label(), count));
    status
        .putCounters("connections", core.connections.size())
        .putCounters("streams", origins.size());
    core.reporters.forEach(reporter -> reporter.accept(status));
    return status.build();
  }

  /** Adds the flows of readings, and what the operators have to say, their flows included. */
  static void addFlows(Core core, Status.Builder status) {
    addFlows(core, status, stream -> true);
  }

  private static void addFlows(Core core, Status.Builder status, Predicate<String> streams) {
    core.sharing.report(status, MAX_LISTED, streams);
    core.operators.forEach(kind -> kind.report(status, MAX_LISTED, streams));
  }

  /** Lists a site of several brokers once: by its nearest, and as missing if any part is. */
  private static void addSites(Topology topology, Status.Builder status) {
    Map<String, Route> nearest = new TreeMap<>();
    Set<String> missing = new TreeSet<>();
    Set<String> revoked = new TreeSet<>();
    for (Site site : topology.allSites()) {
      topology
          .route(site.id())
          .ifPresentOrElse(
              route -> nearest.merge(site.name(), route, (a, b) -> a.cost() <= b.cost() ? a : b),
              () -> {
                if (topology.expects(site)) {
                  missing.add(site.name());
                } else if (topology.isRevoked(site)) {
                  revoked.add(site.name());
                }
              });
    }
    nearest.forEach(
        (name, route) ->
            status
                .addBrokersBuilder()
                .setName(name)
                .setRole(route.stops().get(route.links()).isEdge() ? "edge" : "backbone")
                .setCost(route.cost())
                .setVia(route.stops().size() > 1 ? route.stops().get(1).name() : ""));
    status.addAllMissing(missing).addAllRevoked(revoked);
  }
}
