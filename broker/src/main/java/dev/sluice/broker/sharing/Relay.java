package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Origin;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.readings.Provenance;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One origin at one broker: seats its readers at feeds, and hands them slices.
 *
 * <p>At each turn a seated reader does one of these:
 *
 * <ul>
 *   <li>takes the slice at its position, if that serves it and it is ready;
 *   <li>waits, level with its feed; if an older feed is live too, it moves there;
 *   <li>opens a gap, if the feed serves it only from a later position;
 *   <li>stands up, if its slice has been evicted, to be seated again once it is ready;
 *   <li>ends.
 * </ul>
 */
public final class Relay {
  private final Sharing sharing;
  private final Context context;
  private final Chore turn;
  private final Set<Reader> readers = new LinkedHashSet<>();
  private final Set<Reader> standing = new LinkedHashSet<>();
  private final Set<Reader> newcomers = new LinkedHashSet<>();
  private final List<Feed> feeds = new ArrayList<>();
  private Origin origin;
  private Provenance provenance;
  private long head;
  private long storedBytesPerThousand;

  Relay(Sharing sharing, Origin origin) {
    this.sharing = sharing;
    this.context = sharing.context();
    this.turn = new Chore(context.loop(), this::turn);
    this.origin = origin;
    this.provenance = new OriginProvenance(origin);
  }

  public Origin origin() {
    return origin;
  }

  /** Returns the furthest position that the origin is known to have reached. */
  public long head() {
    return head;
  }

  /** Returns whether a position is close enough to the head to count as live. */
  public boolean isNearHead(long position) {
    return head - position <= context.limits().nearReadings();
  }

  /** Returns the position of the live feed, if there is one and it covers the demands. */
  public OptionalLong livePosition(List<Demand> demands) {
    return liveFeed() instanceof LinkFeed feed && feed.covers(demands)
        ? OptionalLong.of(feed.position())
        : OptionalLong.empty();
  }

  /** Starts to serve a reader. */
  public void add(Reader reader) {
    readers.add(reader);
    standing.add(reader);
    newcomers.add(reader);
    wake();
  }

  /** Stops serving a reader. If it {@code mayReturn}, its flow stays wide for a moment. */
  public void remove(Reader reader, boolean mayReturn) {
    if (readers.remove(reader)) {
      unseat(reader, mayReturn);
      standing.remove(reader);
      newcomers.remove(reader);
    }
  }

  /** Gives a reader an end. */
  public void bound(Reader reader, long end) {
    unseat(reader, false);
    reader.setEnd(end);
  }

  /** A reader has a new revision, which wants these demands too. */
  public void widen(Reader reader, List<Demand> added) {
    Seat seat = reader.seat();
    if (seat != null) {
      seat.feed.serve(seat, added);
      wake();
    }
  }

  /** A reader wants these demands no longer. */
  public void narrow(Reader reader, List<Demand> dropped, boolean mayReturn) {
    Seat seat = reader.seat();
    if (seat != null) {
      seat.feed.onDeparture(dropped, mayReturn);
    }
  }

  /**
   * Removes {@code other}, whose demands {@code reader} is about to take over, if the two are level
   * at one feed. Returns whether they were.
   */
  public boolean absorb(Reader reader, Reader other) {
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
    return true;
  }

  void wake() {
    turn.soon();
  }

  // One slice for each reader, and then other origins have their turn.
  private void turn() {
    seatStanding();
    List<Feed> order = List.copyOf(feeds);
    // A different feed goes first each time, since two may compete for one connection.
    int first = order.size() < 2 ? 0 : context.random().nextInt(order.size());
    for (int i = 0; i < order.size(); i++) {
      Feed feed = order.get((first + i) % order.size());
      for (Seat seat : feed.seats.toArray(new Seat[0])) {
        if (seat.reader.seat() == seat) {
          step(seat);
        }
      }
      if (feed.seats.isEmpty() && !feed.lingers()) {
        disband(feed);
      } else {
        feed.release();
        feed.supply();
      }
    }
  }

  private void step(Seat seat) {
    Reader reader = seat.reader;
    Feed feed = seat.feed;
    long position = reader.position();
    Slice slice = feed.sliceAt(position);
    if (seat.gap != null) {
      return;
    } else if (slice != null && seat.isServedBy(slice)) {
      if (reader.isReady()) {
        take(seat, slice);
      } else {
        reader.onWaiting(seat.revisionServedBy(slice.version()));
      }
    } else if (reader.end() != feed.end || feed.position() == feed.end) {
      // It came for the cache alone, or too late to widen a feed that has ended.
      unseat(reader, false);
    } else if (position >= feed.position()) {
      waitLevel(seat);
    } else if (slice == null && seat.started) {
      context.count(Counter.READERS_LEFT_BEHIND);
      unseat(reader, false);
    } else {
      openGap(seat);
    }
  }

  private void take(Seat seat, Slice slice) {
    Reader reader = seat.reader;
    seat.started = true;
    seat.forgetBefore(slice.version());
    int firstRow = slice.rowAt(reader.position());
    long takings = slice.takings();
    reader.take(slice, Math.min(slice.to(), reader.end()), seat.revisionServedBy(slice.version()));
    seat.count(slice.rowAt(reader.position()) - firstRow, slice.takings() - takings);
    endIfDone(reader);
    wake();
  }

  private void waitLevel(Seat seat) {
    int revision = seat.revisionServedBy(seat.feed.answeredVersion());
    if (revision == Seat.NONE) {
      return;
    }
    seat.started = true;
    Feed live = liveFeed();
    if (seat.feed.isLive() && live != null && live != seat.feed && canJoin(live, seat.reader)) {
      unseat(seat.reader, false);
    } else {
      seat.reader.onWaiting(revision);
    }
  }

  private void openGap(Seat seat) {
    Feed feed = seat.feed;
    boolean served = seat.revisionServedBy(feed.answeredVersion()) != Seat.NONE;
    if (served) {
      long end =
          feed.slicesAfter(seat.reader.position()).stream()
              .filter(seat::isServedBy)
              .mapToLong(Slice::from)
              .findFirst()
              .orElse(feed.position());
      context.count(Counter.GAPS_OPENED);
      seat.started = true;
      seat.gap = new Gap(seat, end);
      add(seat.gap);
    }
  }

  private boolean endIfDone(Reader reader) {
    boolean done = reader.position() >= reader.end() && readers.contains(reader);
    if (done) {
      remove(reader, false);
      reader.onEnded();
    }
    return done;
  }

  private void seatStanding() {
    if (standing.isEmpty()) {
      return;
    }
    // The furthest behind goes first, so that those just ahead can share the feed that it opens.
    for (Reader reader :
        standing.stream().sorted(Comparator.comparingLong(Reader::position)).toList()) {
      // A new reader is seated even if it is stalled, so that its subscription comes into force.
      if (standing.contains(reader)
          && !endIfDone(reader)
          && (newcomers.remove(reader) || reader.isReady())) {
        standing.remove(reader);
        reader.setSeat(feedFor(reader).seat(reader));
      }
    }
  }

  private Feed feedFor(Reader reader) {
    if (isLocal() && feeds.stream().noneMatch(HeadFeed.class::isInstance)) {
      feeds.add(0, new HeadFeed(this, head));
    }
    long position = reader.position();
    boolean endless = reader.end() == Reader.ENDLESS;
    long near = context.limits().nearReadings();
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
        isLocal()
            ? new DiskFeed(this, sharing.log(), position, reader.end(), alone)
            : new LinkFeed(this, sharing, position, reader.end(), alone);
    feeds.add(feed);
    return feed;
  }

  private boolean canJoin(Feed live, Reader reader) {
    boolean near = live.position() - reader.position() <= context.limits().nearReadings();
    return (!reader.alone || live.backlog() == 0)
        && ((near && reader.end() == Reader.ENDLESS) || live.hasCached(reader));
  }

  /** Moves endless readers of a link's feed to a new one, which they share with nobody else. */
  void seatApart(List<Reader> light) {
    long from = light.stream().mapToLong(Reader::position).min().orElseThrow();
    Feed feed = new LinkFeed(this, sharing, from, Reader.ENDLESS, true);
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

  private void unseat(Reader reader, boolean mayReturn) {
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
      standing.add(reader);
    }
    wake();
  }

  /** Closes a feed. Its readers are seated again when they are ready. */
  void disband(Feed feed) {
    if (feeds.remove(feed)) {
      feed.close();
      List.copyOf(feed.seats).forEach(seat -> unseat(seat.reader, false));
    }
  }

  /** Takes news from this broker's own log. */
  void onStored(Log.OriginState state) {
    head = state.head();
    storedBytesPerThousand = state.storedBytes() * 1000 / Math.max(1, head);
  }

  void onCommit(Log.Commit commit) {
    onStored(commit.origin());
    if (!feeds.isEmpty() && feeds.get(0) instanceof HeadFeed feed) {
      feed.onCommit(commit.batch().withProvenance(provenance), head);
    }
  }

  /** Takes news from upstream. */
  void onHeard(long heardHead, OptionalLong bytesPerThousand) {
    head = Math.max(head, heardHead);
    storedBytesPerThousand = bytesPerThousand.orElse(storedBytesPerThousand);
  }

  /** The origin has a new epoch. If its log has branched, all that lies past the branch is void. */
  void onOriginChanged(Origin changed) {
    long agreed = changed.lineage().agreesUpTo(origin.lineage());
    origin = changed;
    provenance = new OriginProvenance(changed);
    head = Math.min(head, agreed);
    for (Feed feed : List.copyOf(feeds)) {
      if (reachesPast(agreed, feed.position(), feed.end)) {
        disband(feed);
      }
    }
    for (Reader reader : List.copyOf(readers)) {
      if (reachesPast(agreed, reader.position(), reader.end())) {
        remove(reader, false);
        reader.onDiverged();
      } else {
        reader.onNewEpoch();
      }
    }
  }

  /** The origin is no more, so all of it is void. */
  void onOriginLost() {
    List.copyOf(feeds).forEach(this::disband);
    for (Reader reader : List.copyOf(readers)) {
      remove(reader, false);
      reader.onDiverged();
    }
  }

  private static boolean reachesPast(long limit, long position, long end) {
    return position > limit || (end != Reader.ENDLESS && end > limit);
  }

  /** Returns whether this broker stores the origin. */
  public boolean isLocal() {
    return origin.site() == sharing.topology().self();
  }

  boolean hasReaders() {
    return !readers.isEmpty();
  }

  List<Feed> feeds() {
    return feeds;
  }

  long storedBytesPerThousand() {
    return storedBytesPerThousand;
  }

  /** Returns what gives its readings their {@code @origin} and {@code @id}. */
  public Provenance provenance() {
    return provenance;
  }

  Context context() {
    return context;
  }

  Shelf shelf() {
    return sharing.shelf();
  }
}
