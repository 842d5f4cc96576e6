package dev.sluice.broker.sharing;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A relay's readers and feeds, and who sits where. Any seating gives right answers, so this only
 * looks for the cheapest: the live feed, else one nearby, else a new one.
 *
 * <p>A reader <em>stands</em> from when it is added, or loses its seat, until the relay's next turn
 * at which it is ready. One that is found not to be is passed over until it is roused, so readers
 * that have stalled for good cost a turn nothing.
 */
final class Seating {
  private final Relay relay;
  private final Sharing sharing;
  private final Set<Reader> readers = new LinkedHashSet<>();

  /** The readers that stand, but for those that wait to be roused. */
  private final Set<Reader> standing = new LinkedHashSet<>();

  private final Set<Reader> newcomers = new LinkedHashSet<>();

  /** The feed of commits, if there is one, and then the others, oldest first. */
  private final List<Feed> feeds = new ArrayList<>();

  Seating(Relay relay, Sharing sharing) {
    this.relay = relay;
    this.sharing = sharing;
  }

  void add(Reader reader) {
    readers.add(reader);
    standing.add(reader);
    newcomers.add(reader);
    relay.wake();
  }

  void remove(Reader reader, boolean mayReturn) {
    if (readers.remove(reader)) {
      unseat(reader, mayReturn);
      standing.remove(reader);
      newcomers.remove(reader);
      reader.stopWaiting();
    }
  }

  /** As {@link Relay#absorb}. */
  boolean absorb(Reader reader, Reader other) {
    Seat seat = reader.seat();
    Seat otherSeat = other.seat();
    if (seat == null
        || otherSeat == null
        || seat.feed != otherSeat.feed
        || seat.gap != null
        || otherSeat.gap != null
        || reader.position() != other.position()
        || reader.end() != other.end()) {
      return false;
    }
    seat.absorb(otherSeat);
    seat.feed.seats.remove(otherSeat);
    other.setSeat(null);
    readers.remove(other);
    other.stopWaiting();
    return true;
  }

  /** Removes a reader that has reached its end, and tells it. Returns whether it had. */
  boolean endIfDone(Reader reader) {
    boolean done = reader.position() >= reader.end() && readers.contains(reader);
    if (done) {
      remove(reader, false);
      reader.onEnded();
    }
    return done;
  }

  /** A reader may be ready again, and so may a gap that reads for it. */
  void rouse(Reader reader) {
    Seat seat = reader.seat();
    if (seat == null && readers.contains(reader)) {
      standing.add(reader);
    } else if (seat != null && seat.gap != null) {
      rouse(seat.gap);
    }
    relay.wake();
  }

  /** Finds a feed for each standing reader that is new or ready. */
  void seatStanding() {
    if (standing.isEmpty()) {
      return;
    }
    // The furthest behind goes first, so that those just ahead can share the feed that it opens.
    for (Reader reader :
        standing.stream().sorted(Comparator.comparingLong(Reader::position)).toList()) {
      // A new reader is seated even if it is stalled, so that its subscription comes into force.
      if (standing.remove(reader)
          && !endIfDone(reader)
          && (newcomers.remove(reader) || reader.isReady())) {
        reader.setSeat(feedFor(reader).seat(reader));
      }
    }
  }

  private Feed feedFor(Reader reader) {
    if (relay.isLocal() && headFeed() == null) {
      feeds.add(0, new HeadFeed(relay, relay.head()));
    }
    long position = reader.position();
    boolean endless = reader.end() == Reader.ENDLESS;
    long near = relay.context().limits().nearReadings();
    Feed live = liveFeed();
    if (live != null && canJoin(live, reader)) {
      reader.alone = false;
      return live;
    }
    boolean alone = reader.alone;
    for (Feed feed : feeds) {
      boolean fits =
          endless
              ? Math.abs(position - feed.position()) <= near
              : position == feed.position() && feed.answeredVersion() < 0;
      if (fits && feed.end == reader.end() && !alone && !feed.alone) {
        return feed;
      }
    }
    Feed feed =
        relay.isLocal()
            ? new DiskFeed(relay, sharing.log(), position, reader.end(), alone)
            : new LinkFeed(relay, sharing, position, reader.end(), alone);
    feeds.add(feed);
    return feed;
  }

  /** Returns whether a reader that is level with its feed should move to an older live one. */
  boolean shouldMerge(Seat seat) {
    Feed live = liveFeed();
    return seat.feed.isLive() && live != null && live != seat.feed && canJoin(live, seat.reader);
  }

  private boolean canJoin(Feed live, Reader reader) {
    boolean near = live.position() - reader.position() <= relay.context().limits().nearReadings();
    return (!reader.alone || live.backlog() == 0)
        && ((near && reader.end() == Reader.ENDLESS) || live.hasCached(reader));
  }

  /** Moves endless readers of a link's feed to a new one, which they share with nobody else. */
  void seatApart(List<Reader> light) {
    long from = light.stream().mapToLong(Reader::position).min().orElseThrow();
    Feed feed = new LinkFeed(relay, sharing, from, Reader.ENDLESS, true);
    feeds.add(feed);
    for (Reader reader : light) {
      unseat(reader, false);
      standing.remove(reader);
      reader.alone = true;
      reader.setSeat(feed.seat(reader));
    }
  }

  /** Returns the oldest live feed, into which the others merge. */
  @Nullable Feed liveFeed() {
    for (Feed feed : feeds) {
      if (feed.isLive()) {
        return feed;
      }
    }
    return null;
  }

  /** Makes a reader stand, to be seated again when it is ready. */
  void unseat(Reader reader, boolean mayReturn) {
    Seat seat = reader.seat();
    if (seat != null) {
      if (seat.gap != null) {
        remove(seat.gap, false);
      }
      seat.feed.seats.remove(seat);
      if (seat.feed.end == reader.end()) {
        seat.feed.onDeparture(reader.demands(), mayReturn);
      }
      reader.setSeat(null);
    }
    rouse(reader);
  }

  /** Closes a feed. Its readers are seated again when they are ready. */
  void disband(Feed feed) {
    if (feeds.remove(feed)) {
      feed.close();
      List.copyOf(feed.seats).forEach(seat -> unseat(seat.reader, false));
    }
  }

  /** Returns the feed of a local origin's commits, if it is open. */
  @Nullable HeadFeed headFeed() {
    return !feeds.isEmpty() && feeds.get(0) instanceof HeadFeed feed ? feed : null;
  }

  /** Returns a copy of the list of feeds. */
  List<Feed> feeds() {
    return List.copyOf(feeds);
  }

  /** Returns a copy of the list of readers, seated or standing. */
  List<Reader> readers() {
    return List.copyOf(readers);
  }

  boolean hasReaders() {
    return !readers.isEmpty();
  }
}
