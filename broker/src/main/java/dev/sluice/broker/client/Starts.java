package dev.sluice.broker.client;

import dev.sluice.broker.log.ArrivalClock;
import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.Expr;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Locate;
import dev.sluice.proto.wire.StreamCursor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out where a subscription starts at each origin.
 *
 * <p>A cursor's position is used if the origin's lineage bears it out. {@code now} is the position
 * of a live flow that covers the queries, else each broker's heads. An origin made after its broker
 * was located starts at its beginning. Only a broker that was out of reach falls back on arrival
 * times.
 */
final class Starts {
  private static final Duration FIRST_TRANSIT_ALLOWANCE = Duration.ofMillis(20);

  private record Mark(Lineage lineage, long position) {}

  private final Extent extent;
  private final Clients clients;
  private final StreamCursor cursor;
  private final boolean fresh;
  private final Locating locating;
  private final Map<Long, Mark> marks = new HashMap<>();
  private final Set<Long> located = new HashSet<>();
  private final List<Long> newlyLocated = new ArrayList<>();
  private final Map<Long, Long> confirmedEpochs = new HashMap<>();
  private final Map<Long, Duration> transitAllowances = new HashMap<>();

  Starts(Extent extent, Clients clients, StreamCursor cursor, boolean fresh) {
    this.fresh = fresh;
    this.extent = extent;
    this.clients = clients;
    this.cursor = cursor;
    this.locating = new Locating(clients, extent, /* findsEnds= */ false);
    located.addAll(cursor.getLocatedBrokersList());
    cursor
        .getOriginsList()
        .forEach(
            each -> mark(each.getOrigin(), new Lineage(each.getEpochsList()), each.getPosition()));
  }

  /** Returns the cursor of a stream that is subscribed to afresh. */
  static StreamCursor cursorFor(String stream, Bound from, long wallNanos) {
    StreamCursor.Builder cursor = StreamCursor.newBuilder().setStream(stream);
    return switch (from.getKind()) {
      case START -> cursor.build();
      case TIME -> cursor.setFromTimeNanos(from.getTimeNanos()).build();
      case NOW, UNRECOGNIZED -> cursor.setOpenedNanos(wallNanos).build();
    };
  }

  /** Returns the condition on {@code @time} of a subscription with this cursor and this end. */
  static Expr timeRange(StreamCursor cursor, Bound to) {
    return Expr.timeRange(
        cursor.hasFromTimeNanos()
            ? OptionalLong.of(cursor.getFromTimeNanos())
            : OptionalLong.empty(),
        timeOf(to));
  }

  static OptionalLong timeOf(Bound bound) {
    return bound.getKind() == Bound.Kind.TIME
        ? OptionalLong.of(bound.getTimeNanos())
        : OptionalLong.empty();
  }

  /** Fixes what "now" means, if that is where a fresh subscription starts. */
  void findNow(@Nullable List<Demand> demands) {
    if (!fresh || !cursor.hasOpenedNanos()) {
      return;
    }
    boolean shared = demands != null && takeLivePositions(demands);
    for (Site site : extent.sites()) {
      if (shared && site != clients.topology.self() && clients.topology.isReachable(site)) {
        onLocated(site, List.of());
      } else {
        locating.ask(site, Locate.newBuilder(), entries -> onLocated(site, entries));
      }
    }
  }

  private boolean takeLivePositions(List<Demand> demands) {
    Map<Long, Mark> live = new HashMap<>();
    for (Origin origin : extent.origins()) {
      if (origin.site() != clients.topology.self() && clients.topology.isReachable(origin.site())) {
        OptionalLong position = clients.sharing.relay(origin).livePosition(demands);
        if (position.isEmpty()) {
          return false;
        }
        live.put(origin.id(), new Mark(origin.lineage(), position.getAsLong()));
      }
    }
    marks.putAll(live);
    return !live.isEmpty();
  }

  /** Notes that the subscription has had all before a position, in a lineage. */
  void mark(long origin, Lineage lineage, long position) {
    marks.put(origin, new Mark(lineage, position));
  }

  /**
   * Returns where to start at an origin. If that is not known yet, asks, and reviews the
   * subscription.
   */
  OptionalLong at(Origin origin) {
    Mark mark = marks.get(origin.id());
    Site site = origin.site();
    if (mark != null) {
      return verify(origin, mark);
    } else if (located.contains(site.id())) {
      return OptionalLong.of(0);
    } else if (cursor.hasFromTimeNanos()) {
      Locate.Builder locate = Locate.newBuilder().setTimeNanos(cursor.getFromTimeNanos());
      locating.ask(site, locate, entries -> onLocated(site, entries));
    } else if (cursor.hasOpenedNanos()) {
      locateByAge(site);
    } else {
      return OptionalLong.of(0);
    }
    return OptionalLong.empty();
  }

  // The question grows older on its way, so it allows for that, and is repeated if it took longer.
  private void locateByAge(Site site) {
    long age = clients.clock.nowNanos() - cursor.getOpenedNanos();
    if (!fresh && (clients.clock.isBehind() || age < -ArrivalClock.TOLERANCE_NANOS)) {
      // The age is unknown, and it is better to send too much than to lose a reading.
      locating.ask(
          site,
          Locate.newBuilder().setTimeNanos(Long.MIN_VALUE),
          entries -> onLocated(site, entries));
      return;
    }
    Duration allowance = transitAllowances.getOrDefault(site.id(), FIRST_TRANSIT_ALLOWANCE);
    long askedNanos = clients.context.loop().nanos();

    locating.ask(
        site,
        Locate.newBuilder().setAgeNanos(Math.max(0, age) + allowance.toNanos()),
        entries -> {
          Duration took = clients.context.since(askedNanos);
          if (took.compareTo(allowance) <= 0) {
            onLocated(site, entries);
          } else {
            transitAllowances.put(site.id(), took.multipliedBy(2));
          }
        });
  }

  // This broker's news of the origin may be older than the cursor, so only the origin can confirm
  // that its log has branched.
  private OptionalLong verify(Origin origin, Mark mark) {
    long agreed = origin.lineage().agreesUpTo(mark.lineage);
    if (mark.position <= agreed) {
      return OptionalLong.of(mark.position);
    } else if (Long.valueOf(origin.lineage().latest())
        .equals(confirmedEpochs.remove(origin.id()))) {
      extent.subscription.notice(
          ("the log of '%s' at '%s' has gone back to an older copy: it no longer holds its"
                  + " readings from %d on, and goes on from there with new ones")
              .formatted(origin.stream(), origin.site().name(), agreed),
          true);
      mark(origin.id(), origin.lineage(), agreed);
      return OptionalLong.of(agreed);
    }
    locating.ask(
        origin.site(),
        Locate.newBuilder(),
        entries ->
            entries.forEach(
                each -> confirmedEpochs.put(each.origin().id(), each.origin().lineage().latest())));
    return OptionalLong.empty();
  }

  private void onLocated(Site site, List<Locating.Found> entries) {
    for (Locating.Found each : entries) {
      marks.putIfAbsent(each.origin().id(), new Mark(each.origin().lineage(), each.position()));
    }
    located.add(site.id());
    if (cursor.hasOpenedNanos()) {
      newlyLocated.add(site.id());
    }
  }

  /** Returns the brokers located since the last call. */
  List<Long> takeNewlyLocated() {
    List<Long> taken = List.copyOf(newlyLocated);
    newlyLocated.clear();
    return taken;
  }

  boolean isLocated(Site site) {
    return located.contains(site.id());
  }

  boolean isAsking() {
    return locating.isAsking();
  }
}
