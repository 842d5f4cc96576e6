package dev.sluice.broker.client;

import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Located;
import dev.sluice.proto.wire.StreamCursor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A subscription's queries on one stream. It follows a lane at each of the stream's origins. */
final class Part implements Member, Extent.Reading {
  /** Past this many queries, a part widens covers by a summary of them, made once. */
  private static final int MAX_UNSUMMARISED_QUERIES = 256;

  /** Each origin's feed takes in the summary on the loop, so only so many may get a large one. */
  private static final int MAX_FINELY_ASKED_ORIGINS = 4;

  private final Subscription subscription;
  private final Clients clients;
  private final String stream;
  private final Compiled.Group group;
  private final StreamQueries streamQueries;
  private final List<OpenQuery> queries = new ArrayList<>();

  private final boolean oneTime;
  private final Extent extent;
  private final Map<Relay, Lane> lanes = new LinkedHashMap<>();
  private final Set<Relay> finished = new HashSet<>();

  private List<Demand> demands;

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
    this.demands = group.demands();
    this.oneTime = oneTime;
    this.extent = new Extent(subscription, this, cursor, fresh, group.whereabouts());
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
    return demands;
  }

  boolean isOneTime() {
    return oneTime;
  }

  /**
   * Returns whether its queries are many, and may have to cross a link. A one-time query has no use
   * for origins that are yet to be made.
   */
  boolean wantsSummary() {
    Collection<Origin> origins = extent.origins();
    return demands.size() > MAX_UNSUMMARISED_QUERIES
        && clients.topology.sites().size() > 1
        && !(oneTime
            && !origins.isEmpty()
            && origins.stream().allMatch(origin -> origin.site() == clients.topology.self()));
  }

  /** Makes the summary off the loop, and then gives any fault, or else null. */
  void summarise(Consumer<@Nullable Throwable> done) {
    boolean fine = oneTime && extent.origins().size() <= MAX_FINELY_ASKED_ORIGINS;
    Cover cover = clients.sharing.newCover(fine ? Long.MAX_VALUE : 0);
    clients.context.offload(
        () -> {
          cover.widen(group.demands());
          return List.of(cover.demand());
        },
        (summary, fault) -> {
          demands = summary != null ? summary : demands;
          done.accept(fault);
        });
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

  @Override
  public Set<String> streams() {
    return Set.of(stream);
  }

  @Override
  public void open() {
    extent.open(demands());
  }

  @Override
  public void onDeadline() {
    extent.onDeadline();
  }

  @Override
  public void review() {
    List<Long> located = extent.review(this);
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

  @Override
  public boolean hasBegun(Origin origin) {
    return lanes.containsKey(clients.sharing.relay(origin)) || isFinished(origin);
  }

  @Override
  public void begin(Origin origin, long from, long end) {
    Relay relay = clients.sharing.relay(origin);
    lanes.put(relay, Lane.open(relay, this, from, end));
  }

  @Override
  public void bound(Origin origin, long end) {
    Lane lane = lanes.get(clients.sharing.relay(origin));
    if (lane != null && lane.end() == Reader.ENDLESS) {
      lane.relay().bound(lane, end);
    }
  }

  @Override
  public boolean isInForce() {
    return !extent.isAsking()
        && lanes.values().stream()
            .allMatch(
                lane ->
                    lane.isServed() || !clients.topology.isReachable(lane.relay().origin().site()));
  }

  @Override
  public boolean isFinished() {
    return extent.isOver(this::isFinished);
  }

  private boolean isFinished(Origin origin) {
    return finished.contains(clients.sharing.relay(origin));
  }

  @Override
  public void reportUnanswered() {
    extent.reportUnanswered(this::isFinished);
  }

  @Nullable Lane laneAt(Relay relay) {
    if (recentLane == null || recentLane.relay() != relay) {
      recentLane = lanes.get(relay);
    }
    return recentLane;
  }

  /** Follows another lane at the same origin, since its own has merged or divided. */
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
    extent.onDiverged(lane.relay().origin(), lineage, lane.position());
  }

  private void drop(Lane lane) {
    lanes.remove(lane.relay());
    recentLane = null;
    subscription.review(this);
  }

  @Override
  public boolean isLevel() {
    return extent.origins().stream()
        .filter(origin -> origin.site() == clients.topology.self() && !isFinished(origin))
        .map(origin -> lanes.get(clients.sharing.relay(origin)))
        .allMatch(lane -> lane != null && lane.position() >= lane.relay().head());
  }

  @Override
  public long lag() {
    return lanes.values().stream()
        .mapToLong(lane -> Math.max(0, lane.relay().head() - lane.position()))
        .sum();
  }

  @Override
  public void close() {
    extent.close();
    lanes.values().forEach(lane -> lane.leave(this));
    lanes.clear();
    recentLane = null;
    clients.leave(this);
    // The last part takes the whole index with it.
    if (streamQueries.parts.isEmpty()) {
      clients.matcher.forgetAll(streamQueries);
    } else {
      queries.forEach(streamQueries::remove);
    }
  }
}
