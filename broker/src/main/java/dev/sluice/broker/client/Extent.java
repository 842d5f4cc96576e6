package dev.sluice.broker.client;

import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.proto.wire.StreamCursor;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How much of one stream a subscription reads: where it starts and ends at each origin, and which
 * origins it must be told are out of reach.
 */
final class Extent {
  /** Reads origins, once it has been told where. */
  interface Reading {
    /** Returns whether it has begun at an origin, and so needs no start there. */
    boolean hasBegun(Origin origin);

    /** Begins at an origin. The end is {@link Reader#ENDLESS} until one is known. */
    void begin(Origin origin, long from, long end);

    /** Takes the end of an origin at which it has begun. May be called repeatedly. */
    void bound(Origin origin, long end);
  }

  final Subscription subscription;
  final String stream;

  /** Whose extent it is. */
  final Member member;

  private final Clients clients;
  private final Whereabouts whereabouts;
  private final Starts starts;
  private final ReachNotices reach;

  /** Set once a one-time query's end has come. */
  private @Nullable Ends ends;

  Extent(
      Subscription subscription,
      Member member,
      StreamCursor cursor,
      boolean fresh,
      Whereabouts whereabouts) {
    this.whereabouts = whereabouts;
    this.subscription = subscription;
    this.member = member;
    this.clients = subscription.session.clients;
    this.stream = cursor.getStream();
    this.reach = new ReachNotices(subscription, stream);
    this.starts = new Starts(this, clients, cursor, fresh);
    clients.watch(this);
  }

  /** Something has changed that may let its member get further. */
  void reviewSoon() {
    subscription.review(member);
  }

  Collection<Origin> origins() {
    return whereabouts.among(clients.topology.origins(stream), Origin::site);
  }

  /** Returns the brokers that have, or may yet make, an origin that it reads. */
  Collection<Site> sites() {
    return whereabouts.among(clients.topology.holders(), site -> site);
  }

  private Collection<Site> revokedSites() {
    return whereabouts.among(clients.topology.revokedHolders(stream), site -> site);
  }

  /** Fixes what "now" means: where a live flow that covers the demands stands, else the heads. */
  void open(@Nullable List<Demand> demands) {
    starts.findNow(demands);
  }

  void onDeadline() {
    ends = new Ends(this, clients);
  }

  /**
   * Begins and bounds wherever it can, and asks for what it lacks to do the rest. Returns the
   * brokers that the cursor may now name as located.
   */
  List<Long> review(Reading reading) {
    if (ends != null) {
      ends.ask();
    }
    boolean allPlaced = true;
    for (Origin origin : origins()) {
      OptionalLong end = ends == null ? OptionalLong.of(Reader.ENDLESS) : ends.at(origin);
      if (!reading.hasBegun(origin)) {
        OptionalLong start = starts.at(origin);
        if (start.isPresent() && end.isPresent()) {
          reading.begin(origin, start.getAsLong(), end.getAsLong());
        } else {
          allPlaced &= !starts.isLocated(origin.site());
        }
      } else if (ends != null && end.isPresent()) {
        reading.bound(origin, end.getAsLong());
      }
      if (ends == null) {
        reach.review(origin.site());
      }
    }
    if (ends == null) {
      revokedSites().forEach(reach::onRevoked);
    }
    // A cursor that named a broker but not its origins would start them at 0.
    return allPlaced ? starts.takeNewlyLocated() : List.of();
  }

  boolean isAsking() {
    return starts.isAsking() || (ends != null && ends.isAsking());
  }

  /** Returns whether the end has come, and each origin passes a test or is missing. */
  boolean isOver(Predicate<Origin> done) {
    return ends != null
        && !ends.isAsking()
        && origins().stream()
            .allMatch(origin -> done.test(origin) || clients.absences.isMissing(origin.site()));
  }

  /** Names the brokers that a one-time query has had to do without. */
  void reportUnanswered(Predicate<Origin> complete) {
    Set<String> named = new HashSet<>();
    for (Origin origin : origins()) {
      if (!complete.test(origin) && named.add(origin.site().name())) {
        subscription.notice(
            "'%s' is out of reach, so the answer lacks its readings of '%s'"
                .formatted(origin.site().name(), stream),
            true);
      }
    }
    for (Site site : revokedSites()) {
      subscription.notice(
          ReachNotices.revoked(site, "the answer lacks its readings of '" + stream + "'"), true);
    }
    for (Site site : sites()) {
      if (ends != null && !ends.hasAnswered(site) && named.add(site.name())) {
        subscription.notice(
            "'%s' is out of reach; it had no readings of '%s' when last heard from"
                .formatted(site.name(), stream),
            false);
      }
    }
  }

  /** An origin has left the lineage in which the subscription had reached a position. */
  void onDiverged(Origin origin, Lineage lineage, long position) {
    starts.mark(origin.id(), lineage, position);
    if (ends != null) {
      ends.forget(origin);
    }
  }

  void close() {
    clients.unwatch(this);
  }
}
