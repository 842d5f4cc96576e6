package dev.sluice.predicate.index;

import java.util.Arrays;

/**
 * The end of a small {@link Cell}, which spares a reading the scan of its one bin.
 *
 * <p>It divides each dimension into buckets, and gives each bucket a word with a bit for every
 * entry that reaches into it. The AND of a reading's buckets leaves its candidates, in a quarter of
 * the time that even a short scan takes, and with no tile copied.
 */
final class Sieve {
  /** A bucket has a bit for this many entries. */
  static final int MAX_ENTRIES = Long.SIZE;

  /** Fewer tiles than this do not repay a sieve's memory. */
  private static final int MIN_TILES = 16;

  private static final int BUCKET_BITS = 4;

  private Sieve() {}

  /** Returns whether a cell of so many tiles should have a sieve, and has room to grow with one. */
  static boolean suits(Lanes lanes, int tiles) {
    return lanes.dimensions() > 1 && tiles >= MIN_TILES && tiles <= MAX_ENTRIES * 7 / 8;
  }

  static int words(Lanes lanes) {
    return lanes.dimensions() << BUCKET_BITS;
  }

  /** Makes a cell's sieve agree with its only run of entries. */
  static void fill(long[] cell, Lanes lanes, long run) {
    Arrays.fill(cell, cell.length - words(lanes), cell.length, 0);
    for (int entry = Bins.start(run); entry < Bins.end(run); entry++) {
      for (int d = 0; d < lanes.dimensions(); d++) {
        int first = bucketAt(cell, lanes, d, lanes.lowStep(cell[entry], d));
        int last = bucketAt(cell, lanes, d, lanes.highStep(cell[entry], d));
        for (int bucket = first; bucket <= last; bucket++) {
          cell[bucket] |= 1L << (entry - Bins.start(run));
        }
      }
    }
  }

  /** Returns a bit for each entry, set if it is in all of a reading's buckets. */
  static long sift(long[] cell, Lanes lanes, long reading) {
    long passed = -1;
    // The constant bound has the compiler unroll the loop whole.
    for (int d = 0; d < Lanes.MAX_DIMENSIONS; d++) {
      if (d < lanes.dimensions()) {
        passed &= cell[bucketAt(cell, lanes, d, lanes.lowStep(reading, d))];
      }
    }
    return passed;
  }

  private static int bucketAt(long[] cell, Lanes lanes, int d, int step) {
    return cell.length - ((d + 1) << BUCKET_BITS) + (step >>> (lanes.stepBits() - BUCKET_BITS));
  }
}
