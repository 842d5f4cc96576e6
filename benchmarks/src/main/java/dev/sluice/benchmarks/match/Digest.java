package dev.sluice.benchmarks.match;

/** Sums up a batch's matches, in any order, so that two sides' answers can be compared. */
final class Digest {
  private Digest() {}

  /** Returns what one match adds to the sum. */
  static long of(int row, int subscription) {
    long mixed = ((long) row << Integer.SIZE | subscription) * 0x9E3779B97F4A7C15L + 1;
    return mixed ^ mixed >>> 29;
  }

  /** Throws unless two sides found the same matches. */
  static void requireSame(long ours, long theirs, String where) {
    if (ours != theirs) {
      throw new IllegalStateException("the index and HPRtree disagree on " + where);
    }
  }
}
