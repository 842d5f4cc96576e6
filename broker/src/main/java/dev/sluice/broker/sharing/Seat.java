package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Counter;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A reader's place at a feed: which versions of the feed's cover serve which of its revisions.
 *
 * <p>At each of the relay's turns the reader does one of these:
 *
 * <ul>
 *   <li>takes the slice at its position, if that serves it and it is ready;
 *   <li>waits, level with its feed; if an older feed is live too, it moves there;
 *   <li>opens a gap, if the feed serves it only from a later position;
 *   <li>stands up, if its slice has been evicted, to be seated again once it is ready;
 *   <li>ends.
 * </ul>
 */
final class Seat {
  /** No revision is served. */
  private static final int NONE = -1;

  private static final int MAX_MARKS = 64;

  private static final long ROWS_REMEMBERED = 1 << 14;

  private record Mark(int revision, int version) {}

  final Reader reader;
  final Feed feed;

  /** Fills what the feed cannot give, while the reader keeps its place. */
  @Nullable Gap gap;

  /** The reader has taken a slice here, or been level with the feed. */
  private boolean started;

  // Of late: the rows that the feed has brought it, and those that it wanted.
  long offeredRows;
  private long takenRows;

  private final Deque<Mark> marks = new ArrayDeque<>(1);

  Seat(Reader reader, Feed feed) {
    this.reader = reader;
    this.feed = feed;
  }

  /** Takes the reader's turn, and returns the weight of the slice that it took, if any. */
  long step() {
    if (gap != null) {
      return 0;
    }
    long position = reader.position();
    Slice slice = feed.sliceAt(position);
    if (slice != null && isServedBy(slice)) {
      if (reader.isReady()) {
        take(slice);
        return slice.weight();
      }
      reader.onWaiting(revisionServedBy(slice.version()));
    } else if (reader.end() != feed.end || feed.position() == feed.end) {
      // It came for the cache alone, or too late to widen a feed that has ended.
      standUp();
    } else if (position >= feed.position()) {
      waitLevel();
    } else if (slice == null && started) {
      feed.relay.context().count(Counter.READERS_LEFT_BEHIND);
      standUp();
    } else {
      openGap();
    }
    return 0;
  }

  private void take(Slice slice) {
    started = true;
    forgetBefore(slice.version());
    int firstRow = slice.rowAt(reader.position());
    long takings = slice.takings();
    reader.take(slice, Math.min(slice.to(), reader.end()), revisionServedBy(slice.version()));
    count(slice.rowAt(reader.position()) - firstRow, slice.takings() - takings);
    feed.relay.seating().endIfDone(reader);
    feed.relay.wake();
  }

  private void waitLevel() {
    int revision = revisionServedBy(feed.answeredVersion());
    if (revision == NONE) {
      return;
    }
    started = true;
    if (feed.relay.seating().shouldMerge(this)) {
      standUp();
    } else {
      reader.onWaiting(revision);
    }
  }

  private void openGap() {
    if (revisionServedBy(feed.answeredVersion()) == NONE) {
      return;
    }
    long end =
        feed.slicesAfter(reader.position()).stream()
            .filter(this::isServedBy)
            .mapToLong(Slice::from)
            .findFirst()
            .orElse(feed.position());
    feed.relay.context().count(Counter.GAPS_OPENED);
    started = true;
    gap = new Gap(this, end);
    feed.relay.add(gap);
  }

  private void standUp() {
    feed.relay.seating().unseat(reader, false);
  }

  /** Notes that a version of the cover, and every later one, serves a revision. */
  void servedFrom(int version, int revision) {
    // Forgetting a mark only makes slices seem to serve less than they do.
    Mark last = marks.peekLast();
    if (last != null && (last.version == version || marks.size() == MAX_MARKS)) {
      marks.removeLast();
    }
    marks.addLast(new Mark(revision, version));
  }

  /** Returns the latest revision that slices of a version serve, or {@link #NONE}. */
  private int revisionServedBy(int version) {
    Mark last = marks.peekLast();
    if (last != null && last.version <= version) {
      return last.revision;
    }
    int revision = NONE;
    for (Mark mark : marks) {
      revision = mark.version <= version ? mark.revision : revision;
    }
    return revision;
  }

  /** Drops the marks that no slice of this version or a later one needs. */
  private void forgetBefore(int version) {
    if (marks.size() > 1) {
      int needed = revisionServedBy(version);
      marks.removeIf(mark -> mark.revision < needed);
    }
  }

  /** Makes the seat serve another's reader too, from the later of their versions. */
  void absorb(Seat other) {
    Mark mine = marks.getLast();
    marks.clear();
    marks.add(new Mark(mine.revision, Math.max(mine.version, other.marks.getLast().version)));
  }

  private void count(int offered, long taken) {
    int halvings = offeredRows > ROWS_REMEMBERED ? 1 : 0;
    offeredRows = (offeredRows >> halvings) + offered;
    takenRows = (takenRows >> halvings) + taken;
  }

  /** Returns the part of its feed that the reader has wanted of late. */
  double share() {
    return (double) takenRows / offeredRows;
  }

  boolean isServedBy(Slice slice) {
    return revisionServedBy(slice.version()) != NONE;
  }
}
