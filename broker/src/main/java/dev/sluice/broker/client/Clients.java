package dev.sluice.broker.client;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.log.ArrivalClock;
import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.operator.Operators;
import dev.sluice.broker.routing.Absences;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.routing.UnmetPeers;
import dev.sluice.broker.sharing.Sharing;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Status;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What all of a broker's client connections share. */
public final class Clients {
  /** Ids count on from a random twelve digits, so that they tell brokers and restarts apart. */
  private static final long LOWEST_ID = 100_000_000_000L;

  final Context context;
  final Topology topology;
  final Questions questions;
  final Absences absences;
  final Sharing sharing;
  final Catalog catalog;
  final UnmetPeers unmetPeers;
  final ArrivalClock clock;
  final Intake intake;
  final Matcher matcher;
  final QueryRoom queryRoom;

  private final Unstored unstored;
  private final Map<String, StreamQueries> streams = new LinkedHashMap<>();
  private final Map<String, Set<Extent>> extents = new HashMap<>();
  private final List<Operators> operators;
  private final Set<Subscription> subscriptions = new LinkedHashSet<>();
  private long lastSubscriptionId;
  private int queryCount;

  /** Starts with no clients. */
  public Clients(
      Context context,
      Topology topology,
      Questions questions,
      Sharing sharing,
      Log log,
      Catalog catalog,
      UnmetPeers unmetPeers,
      List<Operators> operators) {
    this.operators = operators;
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.absences = new Absences(context, topology);
    this.sharing = sharing;
    this.clock = log.clock();
    this.unstored = new Unstored(context.limits());
    this.intake = new Intake(context, log, catalog, unstored);
    this.catalog = catalog;
    this.unmetPeers = unmetPeers;
    this.lastSubscriptionId = context.random().nextLong(LOWEST_ID, 9 * LOWEST_ID);
    this.matcher = new Matcher(context);
    this.queryRoom = new QueryRoom(context.limits().queryBytes());
    topology.onOrigin(this::onOrigin);
    topology.onOriginLost(this::onOriginLost);
    absences.onChange(() -> subscriptions.forEach(Subscription::review));
    unmetPeers.onChange(() -> subscriptions.forEach(Subscription::review));
  }

  /** Returns the ceiling on what waits for the disk, which every front door shares. */
  public Unstored unstored() {
    return unstored;
  }

  /** Starts to serve a client that has said Hello. */
  public Session open(Connection connection, Principal principal) {
    return new Session(this, connection, principal);
  }

  /** Adds to a report up to {@code limit} of the subscribers that a client may see. */
  public void report(Status.Builder status, int limit, Principal asker) {
    overseenBy(asker).limit(limit).forEach(each -> status.addSubscribers(each.report()));
    status.putCounters("subscriptions", subscriptions.size()).putCounters("queries", queryCount);
    status.putCounters("query_bytes", queryRoom.takenBytes());
    status.putCounters(
        "max_lag_readings",
        subscriptions.stream().mapToLong(Subscription::lagReadings).max().orElse(0));
  }

  /**
   * Ends a subscription for a reason, and returns what it was, if this broker has it and the asker
   * oversees it.
   */
  public Optional<Status.Subscriber> cancel(long id, Principal asker, String reason) {
    Optional<Subscription> found = overseenBy(asker).filter(each -> each.id == id).findAny();
    Optional<Status.Subscriber> report = found.map(each -> each.report().build());
    found.ifPresent(each -> each.fail(reason));
    return report;
  }

  private Stream<Subscription> overseenBy(Principal asker) {
    return subscriptions.stream().filter(each -> asker.oversees(each.session.principal));
  }

  /** Takes a share of the ceiling on queries, unless that would pass it. */
  boolean reserve(int queries) {
    boolean fits = queries <= context.limits().queries() - queryCount;
    queryCount += fits ? queries : 0;
    return fits;
  }

  /** Lists a subscription, and returns its id. */
  long register(Subscription subscription) {
    subscriptions.add(subscription);
    return ++lastSubscriptionId;
  }

  void unregister(Subscription subscription, int reservedQueries) {
    subscriptions.remove(subscription);
    queryCount -= reservedQueries;
  }

  StreamQueries join(Part part) {
    StreamQueries queries = streams.computeIfAbsent(part.stream(), stream -> new StreamQueries());
    queries.parts.add(part);
    return queries;
  }

  void leave(Part part) {
    streams.computeIfPresent(
        part.stream(),
        (stream, queries) ->
            queries.parts.remove(part) && queries.parts.isEmpty() ? null : queries);
  }

  Operators operatorsFor(Query query) {
    return operators.stream().filter(kind -> kind.runs(query)).findAny().orElseThrow();
  }

  void watch(Extent extent) {
    extents.computeIfAbsent(extent.stream, stream -> new LinkedHashSet<>()).add(extent);
  }

  void unwatch(Extent extent) {
    extents.computeIfPresent(
        extent.stream, (stream, all) -> all.remove(extent) && all.isEmpty() ? null : all);
  }

  private void onOriginLost(Origin origin) {
    String text = origin.site().describeLoss(origin.stream());
    extents
        .getOrDefault(origin.stream(), Set.of())
        .forEach(extent -> extent.subscription.notice(text, true));
    onOrigin(new Origin(origin.id(), origin.stream(), origin.site(), Lineage.NONE));
  }

  private void onOrigin(Origin origin) {
    for (Extent extent : extents.getOrDefault(origin.stream(), Set.of())) {
      extent.member.onOrigin(origin);
      extent.reviewSoon();
    }
  }
}
