package dev.sluice.broker.sharing;

import dev.sluice.predicate.cover.Demand;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An unbroken run of slices coming into this broker, and the seats that share it.
 *
 * <p>A feed goes at the pace of its fastest reader. A slice is <em>held</em> until one reader has
 * passed it, and held slices stop the supply. After that it is <em>cached</em> for the slower ones,
 * until {@link Shelf} evicts it.
 */
abstract class Feed {
  final Relay relay;
  final long end;
  final boolean alone;
  final Set<Seat> seats = new LinkedHashSet<>();

  private final NavigableMap<Long, Slice> slices = new TreeMap<>();
  private final Deque<Slice> held = new ArrayDeque<>();
  private long heldBytes;
  private long position;
  private int version;
  private int answeredVersion = -1;
  private boolean live;
  private boolean closed;

  Feed(Relay relay, long from, long end, boolean alone) {
    this.relay = relay;
    this.position = from;
    this.end = end;
    this.alone = alone;
  }

  /** Returns whether the cover, as it stands, serves all that a reader wants. */
  abstract boolean covers(Reader reader);

  /** Widens the cover by what a reader added, or else by all it wants; true if that changed it. */
  abstract boolean widenFor(Reader reader, @Nullable List<Demand> added);

  /** Asks for whatever the feed needs next. Called at each turn of the relay. */
  abstract void supply();

  /** Some demands are wanted no longer; {@code mayReturn} if their reader may soon be back. */
  void onDeparture(List<Demand> demands, boolean mayReturn) {}

  /** Returns whether the feed should stay open with no seats. */
  boolean lingers() {
    return false;
  }

  /** Returns whether the supply stops for slices that nobody has taken. */
  boolean waitsForReaders() {
    return true;
  }

  /** Returns whether live slices that every reader has passed are worth their memory. */
  boolean cachesForNewcomers() {
    return true;
  }

  /** Returns how far the supplier is known to be from the head. */
  long backlog() {
    return 0;
  }

  /** Returns what a reader that joins should know of the way from the origin. */
  Collection<String> notes() {
    return List.of();
  }

  /** Returns where the next slice will start. */
  final long position() {
    return position;
  }

  /** Returns the cover's version: it rises with each change. */
  final int version() {
    return version;
  }

  final void nextVersion() {
    version++;
  }

  /** Returns the version of the latest slice; -1 while the supplier has not answered. */
  final int answeredVersion() {
    return answeredVersion;
  }

  /** Returns whether the feed is endless and at the origin's head, or nearly. */
  final boolean isLive() {
    return live;
  }

  final boolean isClosed() {
    return closed;
  }

  final long heldBytes() {
    return heldBytes;
  }

  /** Seats a reader, widening the cover for it. */
  final Seat seat(Reader reader) {
    Seat seat = new Seat(reader, this);
    seats.add(seat);
    serve(seat, null);
    notes().forEach(reader::onNote);
    return seat;
  }

  /** Has the cover serve a reader's latest revision, given what that added or else all it wants. */
  final void serve(Seat seat, @Nullable List<Demand> added) {
    if (widenFor(seat.reader, added)) {
      nextVersion();
    }
    seat.servedFrom(version, seat.reader.revision());
  }

  /** Returns the slice that holds a position, if it is still here. */
  final @Nullable Slice sliceAt(long at) {
    Map.Entry<Long, Slice> entry = slices.floorEntry(at);
    return entry != null && at < entry.getValue().to() ? entry.getValue() : null;
  }

  /** Returns the slices still here that start after a position, in order. */
  final Collection<Slice> slicesAfter(long at) {
    return slices.tailMap(at, false).values();
  }

  /** Returns whether a reader that came now would find its position here, with no widening. */
  final boolean hasCached(Reader reader) {
    Slice slice = sliceAt(reader.position());
    return slice != null && slice.version() == version && covers(reader);
  }

  /** Takes the next slice. An empty range only reports a version, and whether the feed is live. */
  final void receive(Slice slice, boolean atHead) {
    position = slice.to();
    answeredVersion = slice.version();
    live = atHead && end == Reader.ENDLESS;
    if (slice.to() > slice.from()) {
      slices.put(slice.from(), slice);
      held.add(slice);
      heldBytes += slice.weight();
      relay.shelf().onHeld(this, slice.weight());
    } else {
      slice.passed();
    }
    relay.wake();
  }

  /** The supplier is gone, or has changed. */
  final void onSupplyLost() {
    answeredVersion = -1;
    live = false;
  }

  /** Stops holding each slice that some reader has passed or cannot use, and frees what it can. */
  final void release() {
    releaseHeld();
    if (!cachesForNewcomers()) {
      evictPassed();
    }
  }

  private void releaseHeld() {
    for (Slice slice = held.peek(); slice != null; slice = held.peek()) {
      int needing = 0;
      for (Seat seat : seats) {
        needing += seat.reader.position() < slice.to() && seat.isServedBy(slice) ? 1 : 0;
      }
      if (needing > 0 && needing == seats.size() && waitsForReaders()) {
        return;
      }
      held.remove();
      heldBytes -= slice.weight();
      relay.shelf().onReleased(this, slice.weight());
      slice.passed();
      if (needing > 0 || (live && cachesForNewcomers())) {
        relay.shelf().cache(this, slice);
      } else {
        forget(slice);
      }
    }
  }

  // Left to age in the cache, each would be copied by the collector, and then fill its old space.
  private void evictPassed() {
    if (!slices.isEmpty() && !seats.isEmpty()) {
      long slowest = Long.MAX_VALUE;
      for (Seat seat : seats) {
        slowest = Math.min(slowest, seat.reader.position());
      }
      Slice needed = sliceAt(slowest);
      evictBefore(needed == null ? slowest : needed.from());
    }
  }

  /** Evicts the cached slices that start before a position. */
  final void evictBefore(long at) {
    List.copyOf(slices.headMap(at).values()).forEach(relay.shelf()::evict);
  }

  final void forget(Slice slice) {
    slices.remove(slice.from());
    slice.forget();
  }

  /** Ends the feed, which has no seats left. */
  void close() {
    closed = true;
    long bytes = heldBytes;
    heldBytes = 0;
    relay.shelf().onReleased(this, bytes);
    held.forEach(this::forget);
    held.clear();
    List.copyOf(slices.values()).forEach(relay.shelf()::evict);
  }
}
