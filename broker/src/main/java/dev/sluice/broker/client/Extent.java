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
import java.util.function.Consumer;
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

  /** Hears at once of each new origin of the stream, each new epoch, and with none of each loss. */
  final Consumer<Origin> onOrigin;

  private final Clients clients;

  private final Whereabouts whereabouts;
  private final Starts starts;
  private final Set<Site> reportedMissing = new HashSet<>();
  private final Set<Site> reportedRevoked = new HashSet<>();

  /** Set once a one-time query's end has come. */
  private @Nullable Ends ends;

  Extent(
      Subscription subscription,
      StreamCursor cursor,
      boolean fresh,
      Whereabouts whereabouts,
      Consumer<Origin> onOrigin) {
    this.whereabouts = whereabouts;
    this.subscription = subscription;
    this.clients = subscription.session.clients;
    this.stream = cursor.getStream();
    this.onOrigin = onOrigin;

    this.starts = new Starts(this, clients, cursor, fresh);
    clients.watch(this);
  }

  Collection<Origin> origins() {
    return clients.topology.origins(stream).stream().filter(each -> reads(each.site())).toList();
  }

  /** Returns the brokers that have, or may yet make, an origin that it reads. */
  Collection<Site> sites() {
    return clients.topology.holders().stream().filter(this::reads).toList();
  }

  private List<Site> revokedSites() {
    return clients.topology.revokedHolders(stream).stream().filter(this::reads).toList();
  }

  private boolean reads(Site site) {
    return whereabouts.includes(site.name());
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
      reportReach(origin.site());
    }
    reportRevoked();
    // A cursor that named a broker but not its origins would start them at 0.
    return allPlaced ? starts.takeNewlyLocated() : List.of();
  }

  private void reportReach(Site site) {
    if (ends != null) {
      return;
    } else if (clients.absences.isMissing(site)
        && reportedMissing.add(site)
        && !hasMissingNamesake(site)) {
      subscription.notice(
          "'%s' is out of reach; its readings of '%s' will follow when it is back"
              .formatted(site.name(), stream),
          false);
    } else if (clients.topology.isReachable(site)
        && wasReportedGone(site)
        && !hasMissingNamesake(site)) {
      subscription.notice("'%s' is back in reach".formatted(site.name()), false);
    }
  }

  private boolean wasReportedGone(Site site) {
    boolean wasRevoked = reportedRevoked.remove(site);
    return reportedMissing.remove(site) || wasRevoked;
  }

  /** A site's partitions are spoken of as one. */
  private boolean hasMissingNamesake(Site site) {
    return site.isPartition()
        && reportedMissing.stream()
            .anyMatch(each -> each != site && each.name().equals(site.name()));
  }

  private void reportRevoked() {
    for (Site site : revokedSites()) {
      if (ends == null && reportedRevoked.add(site)) {
        subscription.notice(
            revoked(site, "its readings of '" + stream + "' are not waited for"), false);
      }
    }
  }

  private String revoked(Site site, String outcome) {
    return "the certificate of '%s' was revoked, so %s; 'sluice forget %s' ends this notice"
        .formatted(site.name(), outcome, site.name());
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
      subscription.notice(revoked(site, "the answer lacks its readings of '" + stream + "'"), true);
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
