package dev.sluice.broker.dedup.kept;

import java.util.Arrays;

/**
 * A sample of times, from which to tell how far a stream has got although some clocks are wrong.
 */
final class Times {
  private final long[] nanos;
  private int count;

  Times(int size) {
    nanos = new long[size];
  }

  /** Adds a time, and returns whether the sample is now whole, and must be taken. */
  boolean add(long timeNanos) {
    nanos[count++] = timeNanos;
    return count == nanos.length;
  }

  /** Empties the sample, and returns its median. */
  long takeMedian() {
    return take(nanos.length / 2);
  }

  /**
   * Empties the sample, and returns the time that nine in ten have reached. Clocks that are years
   * ahead cannot move that, unless they are nearly all there is.
   */
  long takeNow() {
    return take(nanos.length / 10);
  }

  private long take(int rank) {
    Arrays.sort(nanos);
    count = 0;
    return nanos[rank];
  }
}
