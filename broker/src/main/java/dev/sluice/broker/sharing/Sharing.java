package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Topology;
import dev.sluice.predicate.cover.Change;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** A broker's relays, one for each origin, and the flows on its links. */
public final class Sharing {
  private final Context context;
  private final Topology topology;
  private final Log log;
  private final Shelf shelf;
  private final Map<Long, Relay> relays = new LinkedHashMap<>();
  private final Map<Link, Neighbour> neighbours = new LinkedHashMap<>();

  /** Starts with the log's own origins, which the topology knows already. */
  public Sharing(Context context, Topology topology, Log log) {
    this.context = context;
    this.topology = topology;
    this.log = log;
    this.shelf = new Shelf(context);
    log.origins().forEach(state -> ownRelay(state).onStored(state));
    topology.onOrigin(this::onOriginChanged);
    topology.onOriginLost(this::onOriginLost);
    log.onTrim(this::forgetCached);
    topology.onRoutesChanged(new Chore(context.loop(), this::reroute)::soon);
  }

  /** Returns an origin's relay. */
  public Relay relay(Origin origin) {
    return relays.computeIfAbsent(origin.id(), id -> new Relay(this, origin));
  }

  /** Returns an empty cover for one pass over so many readings, or with 0 for an endless flow. */
  public Cover newCover(long readings) {
    return new Cover(context.limits().cover().forPassOver(readings));
  }

  /** Hands new readings of one of this broker's origins to its readers. */
  public void onCommit(Log.Commit commit) {
    ownRelay(commit.origin()).onCommit(commit);
  }

  /** Stops serving newcomers a stream's recent readings from memory, since it has been dropped. */
  public void forgetCached(String stream) {
    topology.origins(stream).forEach(origin -> forgetCached(origin.id()));
  }

  private void forgetCached(long origin) {
    Relay relay = relays.get(origin);
    if (relay != null) {
      relay
          .seating()
          .feeds()
          .forEach(feed -> feed.evictBefore(relay.isLocal() ? log.floor(origin) : Long.MAX_VALUE));
    }
  }

  /** Takes a neighbour's message about a flow. */
  public void onMessage(Link link, Message message, int wireBytes) {
    neighbour(link).onMessage(message, wireBytes);
  }

  /** Ends a link's flows. Those that came in on it look for another route. */
  public void onLinkDown(Link link) {
    Neighbour neighbour = neighbours.remove(link);
    if (neighbour != null) {
      neighbour.onLinkDown();
    }
  }

  /** Says what a new subscriber here would do to the link toward an origin, changing nothing. */
  public Plan.Hop preview(Origin origin, Link link, Demand demand) {
    Plan.Hop.Builder hop = Plan.Hop.newBuilder().setFrom(link.name()).setTo(topology.self().name());
    Cover cover = newCover(0);
    if (relay(origin).seating().liveFeed() instanceof LinkFeed feed) {
      cover = feed.cover();
      hop.setCover(Descriptions.of(cover.demand().terms()));
      hop.setAction(cover.covers(demand) ? Plan.Hop.Action.SHARE : Plan.Hop.Action.WIDEN);
    }
    Change change = cover.preview(demand);

    FieldSet lacking = demand.fields().beyond(cover.fields());
    return hop.setAdded(change.added().isEmpty() ? "" : Descriptions.of(change.added()))
        .setAddedFields(Descriptions.of(lacking))
        .build();
  }

  /** Adds up to {@code limit} flows of the {@code streams} to a report. */
  public void report(Status.Builder status, int limit, Predicate<String> streams) {
    neighbours.values().forEach(neighbour -> neighbour.report(status, limit, streams));
  }

  private Relay ownRelay(Log.OriginState state) {
    return relay(new Origin(state.id(), state.stream(), topology.self(), state.lineage()));
  }

  private void onOriginChanged(Origin origin) {
    Relay relay = relays.get(origin.id());
    if (relay != null) {
      relay.onOriginChanged(origin);
    }
  }

  private void onOriginLost(Origin origin) {
    Relay relay = relays.remove(origin.id());
    if (relay != null) {
      relay.onOriginLost();
    }
  }

  private void reroute() {
    for (Relay relay : relays.values()) {
      if (!relay.isLocal() && !relay.seating().feeds().isEmpty()) {
        relay.wake();
      }
    }
  }

  Neighbour neighbour(Link link) {
    return neighbours.computeIfAbsent(link, unknown -> new Neighbour(this, link));
  }

  Context context() {
    return context;
  }

  Topology topology() {
    return topology;
  }

  Log log() {
    return log;
  }

  Shelf shelf() {
    return shelf;
  }
}
