package dev.sluice.broker.log;

import dev.sluice.broker.log.Log.Range;
import dev.sluice.broker.log.Log.Wanted;
import dev.sluice.readings.BatchBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads and searches the segments below an origin's head. It blocks; any thread may call it. */
final class LogReader {
  // Bounds the work of a read that wants a few narrow columns of very wide readings.
  private static final int MAX_SCANNED_BYTES = 4 * BatchBuilder.FULL_BYTES;

  private static final String DAMAGED = "the log is damaged: ";

  private final Store store;

  LogReader(Store store) {
    this.store = store;
  }

  /** Returns the readings up to any damage. A read that starts in damage reports its extent. */
  Range read(long origin, long from, long to, Wanted wanted) {
    Gathering gathering = new Gathering(from, to, wanted);
    String fault = DAMAGED + "the records are missing";
    try {
      scan(origin, from, gathering);
    } catch (Store.Expired e) {
      fault = String.valueOf(e.getMessage());
    } catch (IOException e) {
      fault = DAMAGED + e.getMessage();
    }
    if (gathering.next > from) {
      return new Range(from, gathering.next, Segment.numbered(gathering.joiner.join(), from), null);
    }
    long end = endOfDamage(origin, from, to);
    return Range.without(from, end, fault);
  }

  /**
   * Returns the start of the first segment that passes a test, else the head. Every later segment
   * must pass too. This bisects positions, at one seek a step. A damaged segment is taken to pass
   * unless a later one fails, so that a reader who might need it is told of the loss.
   */
  long seek(Origin known, Predicate<Origin.Tip> test) {
    long origin = known.id();
    long low = known.floor().end().head();
    long high = known.tip().head();
    if (low > 0 && test.test(known.floor().end())) {
      // What is sought may lie among the readings that are gone.
      return known.floor().dropped();
    }
    while (low < high) {
      long middle = (low + high) >>> 1;
      Optional<Segment> probe = segmentAt(origin, middle);
      if (probe.isEmpty()) {
        long end = endOfDamage(origin, middle, high);
        probe = end < high ? segmentAt(origin, end) : probe;
      }
      if (probe.isPresent() && !test.test(probe.get().tip())) {
        low = probe.get().end();
      } else {
        high = Math.min(middle, probe.map(Segment::start).orElse(middle));
      }
    }
    return high;
  }

  /** Returns the first position from which the segments take at most so many bytes. */
  long seekNewest(Origin known, long bytes) {
    long older = known.tip().storedBytes() - bytes;
    long start = seek(known, tip -> tip.storedBytes() >= older);
    long head = known.tip().head();
    return start < known.floor().end().head() || start == head
        ? start
        : endOfDamage(known.id(), start, head);
  }

  /** Returns an origin with its floor raised to a position at which a segment starts. */
  Origin trimmed(Origin origin, long before, Log.Cause cause) {
    Origin.Floor floor = origin.floor();
    Origin.Tip end = floor.end();
    if (before >= origin.tip().head()) {
      end = origin.tip();
    } else if (before > end.head()) {
      // Of a damaged segment only the position is known. Its bytes go with the next trim.
      Origin.Tip unknown =
          new Origin.Tip(
              before, end.storedBytes(), origin.tip().arrivalNanos(), origin.tip().maxTimeNanos());
      end =
          segmentAt(origin.id(), before - 1)
              .map(Segment::tip)
              .filter(tip -> tip.head() == before)
              .orElse(unknown);
    }
    return cause == Log.Cause.DROP
        ? origin.above(
            new Origin.Floor(
                Math.max(floor.dropped(), Math.min(before, end.head())), end, floor.cause()))
        : origin.above(
            new Origin.Floor(
                floor.dropped(), end, end.equals(floor.end()) ? floor.cause() : cause));
  }

  /**
   * Finds where the segment at {@code from} ends. If the store cannot say, this gallops to a
   * position that can be read and bisects back, so the cost is logarithmic in the damage.
   */
  private long endOfDamage(long origin, long from, long to) {
    Optional<Segment> undecodable = segmentAt(origin, from);
    if (undecodable.isPresent()) {
      return Math.min(to, undecodable.get().end());
    }
    long bad = from;
    long good = from + 1;
    while (good < to && segmentAt(origin, good).isEmpty()) {
      bad = good;
      good = Math.min(to, good + (good - from));
    }
    while (good - bad > 1) {
      long middle = (bad + good) >>> 1;
      if (segmentAt(origin, middle).isEmpty()) {
        bad = middle;
      } else {
        good = middle;
      }
    }
    return good;
  }

  /**
   * Returns the segment that holds a position, unless it is missing or the store cannot read it.
   */
  private Optional<Segment> segmentAt(long origin, long position) {
    List<Segment> found = new ArrayList<>(1);
    try {
      scan(
          origin,
          position,
          (key, value) -> {
            found.add(Segment.of(key, value));
            return false;
          });
    } catch (IOException e) {
      return Optional.empty();
    }
    return found.stream().filter(segment -> segment.start() <= position).findFirst();
  }

  private void scan(long origin, long position, Store.Visitor visitor) throws IOException {
    store.scan(
        Layout.segmentKey(origin, position + 1),
        Layout.segmentKey(origin, Long.MAX_VALUE),
        visitor);
  }

  /** Joins segments for as long as they follow one another and fit in a batch. */
  private static final class Gathering implements Store.Visitor {
    private final Joiner joiner = new Joiner();
    private final long to;
    private final Wanted wanted;
    private long next;
    private long scannedBytes;

    Gathering(long from, long to, Wanted wanted) {
      this.next = from;
      this.to = to;
      this.wanted = wanted;
    }

    @Override
    public boolean visit(byte[] key, byte[] value) throws IOException {
      Segment segment = Segment.of(key, value);
      long end = Math.min(to, segment.end());
      if (segment.start() > next || !joiner.offer(segment.decode(next, end, wanted))) {
        return false;
      }
      next = end;
      scannedBytes += value.length;
      // The next segment is likely as large as this one: do not fetch it only to turn it away.
      return next < to
          && joiner.rows() + (segment.end() - segment.start()) <= BatchBuilder.FULL_ROWS
          && scannedBytes < MAX_SCANNED_BYTES;
    }
  }
}
