package dev.sluice.broker.sharing;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A reader's place at a feed: which versions of the feed's cover serve which of its revisions. */
final class Seat {
  /** No revision is served. */
  static final int NONE = -1;

  private static final int MAX_MARKS = 64;

  private static final long ROWS_REMEMBERED = 1 << 14;

  private record Mark(int revision, int version) {}

  final Reader reader;
  final Feed feed;

  /** Fills what the feed cannot give, while the reader keeps its place. */
  @Nullable Gap gap;

  /** The reader has taken a slice here, or been level with the feed. */
  boolean started;

  // Of late: the rows that the feed has brought it, and those that it wanted.
  long offeredRows;
  private long takenRows;

  private final Deque<Mark> marks = new ArrayDeque<>(1);

  Seat(Reader reader, Feed feed) {
    this.reader = reader;
    this.feed = feed;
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
  int revisionServedBy(int version) {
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
  void forgetBefore(int version) {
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

  void count(int offered, long taken) {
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
