package dev.sluice.broker.client;

import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Located;
import dev.sluice.proto.wire.StreamCursor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A subscription's queries on one stream. It follows a lane at each of the stream's origins. */
final class Part {
  private final Subscription subscription;
  private final Clients clients;
  private final String stream;
  private final Compiled.Group group;
  private final StreamQueries streamQueries;
  private final List<OpenQuery> queries = new ArrayList<>();
  private final boolean fresh;
  private final boolean oneTime;
  private final Starts starts;
  private final Map<Relay, Lane> lanes = new LinkedHashMap<>();
  private final Set<Relay> finished = new HashSet<>();
  private final Set<Site> reportedMissing = new HashSet<>();

  /** Set once a one-time query's end has come. */
  private @Nullable Ends ends;

  /** The lane last looked up, since matching asks for the same one row after row. */
  private @Nullable Lane recentLane;

  Part(
      Subscription subscription,
      Compiled.Group group,
      StreamCursor cursor,
      boolean fresh,
      boolean oneTime) {
    this.subscription = subscription;
    this.clients = subscription.session.clients;
    this.stream = cursor.getStream();
    this.group = group;
    this.fresh = fresh;
    this.oneTime = oneTime;
    this.starts = new Starts(this, clients, cursor);
    this.streamQueries = clients.join(this);
  }

  Subscription subscription() {
    return subscription;
  }

  String stream() {
    return stream;
  }

  StreamQueries streamQueries() {
    return streamQueries;
  }

  List<OpenQuery> queries() {
    return queries;
  }

  FieldSet fields() {
    return group.fields();
  }

  List<Demand> demands() {
    return group.summary();
  }

  boolean isOneTime() {
    return oneTime;
  }

  /** Adds up to {@code limit} more of its queries to the stream's index, and returns how many. */
  int index(int limit) {
    int count = Math.min(limit, group.items().size() - queries.size());
    for (int i = 0; i < count; i++) {
      Compiled.Item item = group.items().get(queries.size());
      queries.add(streamQueries.add(this, subscription.number + item.index(), item));
    }
    return count;
  }

  void open() {
    if (fresh) {
      starts.findNow(demands());
    }
  }

  void onDeadline() {
    ends = new Ends(this, clients);
  }

  /** Opens or bounds whatever lanes it can, and asks for what it lacks to do the rest. */
  void review() {
    if (ends != null) {
      ends.ask();
    }
    boolean allPlaced = true;
    for (Origin origin : clients.topology.origins(stream)) {
      Relay relay = clients.sharing.relay(origin);
      OptionalLong end = ends == null ? OptionalLong.of(Reader.ENDLESS) : ends.at(origin);
      Lane lane = lanes.get(relay);
      if (lane != null) {
        if (end.isPresent() && lane.end() == Reader.ENDLESS && ends != null) {
          relay.bound(lane, end.getAsLong());
        }
      } else if (!finished.contains(relay)) {
        OptionalLong start = starts.at(origin);
        if (start.isPresent() && end.isPresent()) {
          lanes.put(relay, Lane.open(relay, this, start.getAsLong(), end.getAsLong()));
        } else {
          allPlaced &= !starts.isLocated(origin.site());
        }
      }
      reportReach(origin.site());
    }
    // Only after the lanes: a cursor that named a broker but not its origins would start them at 0.
    List<Long> located = allPlaced ? starts.takeNewlyLocated() : List.of();
    if (!located.isEmpty()) {
      subscription.session.connection.send(
          Frame.newBuilder()
              .setLocated(
                  Located.newBuilder()
                      .setSubscription(subscription.number)
                      .setStream(stream)
                      .addAllBrokers(located)));
    }
  }

  private void reportReach(Site site) {
    if (ends != null) {
      return;
    } else if (clients.absences.isMissing(site) && reportedMissing.add(site)) {
      subscription.notice(
          "'%s' is out of reach; its readings of '%s' will follow when it is back"
              .formatted(site.name(), stream),
          false);
    } else if (clients.topology.isReachable(site) && reportedMissing.remove(site)) {
      subscription.notice("'%s' is back in reach".formatted(site.name()), false);
    }
  }

  boolean isInForce() {
    return !starts.isAsking()
        && (ends == null || !ends.isAsking())
        && lanes.values().stream()
            .allMatch(
                lane ->
                    lane.isServed() || !clients.topology.isReachable(lane.relay().origin().site()));
  }

  /** Returns whether a one-time query has had all that it can get. */
  boolean isFinished() {
    return ends != null
        && !ends.isAsking()
        && clients.topology.origins(stream).stream()
            .allMatch(origin -> isFinished(origin) || clients.absences.isMissing(origin.site()));
  }

  private boolean isFinished(Origin origin) {
    return finished.contains(clients.sharing.relay(origin));
  }

  /** Names the brokers that a one-time query has had to do without. */
  void reportUnanswered() {
    Set<Site> named = new HashSet<>();
    for (Origin origin : clients.topology.origins(stream)) {
      if (!isFinished(origin) && named.add(origin.site())) {
        subscription.notice(
            "'%s' is out of reach, so the answer lacks its readings of '%s'"
                .formatted(origin.site().name(), stream),
            true);
      }
    }
    for (Site site : clients.topology.sites()) {
      if (ends != null && !ends.hasAnswered(site) && !named.contains(site)) {
        subscription.notice(
            "'%s' is out of reach; it had no readings of '%s' when last heard from"
                .formatted(site.name(), stream),
            false);
      }
    }
  }

  @Nullable Lane laneAt(Relay relay) {
    if (recentLane == null || recentLane.relay() != relay) {
      recentLane = lanes.get(relay);
    }
    return recentLane;
  }

  /** Follows another lane at the same origin, into which its own has merged. */
  void follow(Lane lane) {
    lanes.put(lane.relay(), lane);
    recentLane = null;
  }

  void onLaneEnded(Lane lane) {
    drop(lane);
    finished.add(lane.relay());
  }

  /** The origin has left the lineage in which the lane stood. */
  void onLaneDiverged(Lane lane, Lineage lineage) {
    drop(lane);
    starts.mark(lane.relay().origin().id(), lineage, lane.position());
    if (ends != null) {
      ends.forget(lane.relay().origin());
    }
  }

  private void drop(Lane lane) {
    lanes.remove(lane.relay());
    recentLane = null;
    subscription.review();
  }

  long lag() {
    return lanes.values().stream()
        .mapToLong(lane -> Math.max(0, lane.relay().head() - lane.position()))
        .sum();
  }

  void close() {
    lanes.values().forEach(lane -> lane.leave(this));
    lanes.clear();
    recentLane = null;
    queries.forEach(streamQueries::remove);
    clients.leave(this);
  }
}
