package dev.sluice.broker.mqtt.delivery;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;

/**
 * A few rising ranges that between them hold some positions of the log. Past their ceiling the two
 * nearest merge. So they stay small however many positions are added, yet a device that was sent
 * three commands in a month of other traffic costs three short reads.
 */
final class Ranges {
  private static final int MAX_RANGES = 16;

  /** Reading over a gap this short costs less than another read. */
  private static final int MIN_GAP = 256;

  /** Each range's start and end. */
  private final LongArrayList bounds = new LongArrayList(0);

  boolean isEmpty() {
    return bounds.isEmpty();
  }

  long firstStart() {
    return bounds.getLong(0);
  }

  long firstEnd() {
    return bounds.getLong(1);
  }

  /** Adds a range after all the others. */
  void append(long start, long end) {
    if (start >= end) {
      return;
    } else if (!isEmpty() && start - bounds.getLong(bounds.size() - 1) < MIN_GAP) {
      bounds.set(bounds.size() - 1, end);
      return;
    }
    bounds.add(start);
    bounds.add(end);
    mergeNearest();
  }

  /** Adds a range before all the others. */
  void prepend(long start, long end) {
    bounds.addElements(0, new long[] {start, end});
    mergeNearest();
  }

  /** Removes the first range's positions before this one. */
  void removeBefore(long position) {
    if (position < firstEnd()) {
      bounds.set(0, position);
    } else {
      bounds.removeElements(0, 2);
    }
  }

  List<Long> bounds() {
    return bounds;
  }

  private void mergeNearest() {
    if (bounds.size() > 2 * MAX_RANGES) {
      int nearest = 1;
      for (int end = 3; end < bounds.size() - 1; end += 2) {
        nearest = gapAfter(end) < gapAfter(nearest) ? end : nearest;
      }
      bounds.removeElements(nearest, nearest + 2);
    }
  }

  private long gapAfter(int end) {
    return bounds.getLong(end + 1) - bounds.getLong(end);
  }
}
