package dev.sluice.predicate.index;

/**
 * A rectangle's rounded bounds in one word, all of which one subtraction tests.
 *
 * <p>A dimension has two lanes: the low bound, and the high one counted from the top. A reading is
 * packed alike, with a guard bit above each lane. Subtracting the bounds then leaves every guard
 * set only if the reading may be inside; if one more can be taken from each lane, it surely is. A
 * lane has 7 bits in four dimensions, and more in fewer.
 *
 * <p>Bounds are rounded to steps of one bin. Step 0 and the top step are kept for bounds that lie
 * beyond the bin, so a reading ties with neither.
 */
final class Lanes {
  /** The most dimensions that a word has lanes for. */
  static final int MAX_DIMENSIONS = 4;

  /** A place in a {@link Grid} has this many bits that say where in its bin it is. */
  static final int FRACTION_BITS = 16;

  /** The width of a bin, in places. */
  static final int WHOLE = 1 << FRACTION_BITS;

  private static final int MAX_BITS = 15;

  private final int dimensions;
  private final int bits;
  private final int topStep;
  private final double margin;
  private final long ones;
  private final long guards;
  private final long leastReading;

  Lanes(int dimensions) {
    this.dimensions = dimensions;
    bits = Math.min(MAX_BITS, Long.SIZE / Math.max(1, 2 * dimensions));
    topStep = (1 << stepBits()) - 1;
    margin = 2.0 * WHOLE / topStep;
    long each = 0;
    for (int lane = 0; lane < 2 * dimensions; lane++) {
      each |= 1L << (lane * bits);
    }
    ones = each;
    guards = ones << stepBits();
    long least = guards;
    for (int d = 0; d < dimensions; d++) {
      least |= of(d, 0, 0);
    }
    leastReading = least;
  }

  int dimensions() {
    return dimensions;
  }

  /** Returns the two lanes of dimension d, in their place. */
  long of(int d, long lowStep, long highStep) {
    return (lowStep | (topStep - highStep) << bits) << (2 * d * bits);
  }

  int lowStep(long bounds, int d) {
    return (int) (bounds >>> (2 * d * bits)) & topStep;
  }

  int highStep(long bounds, int d) {
    return ~(int) (bounds >>> ((2 * d + 1) * bits)) & topStep;
  }

  int stepBits() {
    return bits - 1;
  }

  /** Returns the step of a place in its bin. */
  int step(int place) {
    return 1 + (((place & (WHOLE - 1)) * (topStep - 1)) >>> FRACTION_BITS);
  }

  /**
   * Returns the places that a grid leaves round its tiles, so that readings there tie with none.
   */
  double margin() {
    return margin;
  }

  /** Returns a bit for each dimension in which the low bound lies beyond the bin. */
  int openBelow(long bounds) {
    int open = 0;
    for (int d = 0; d < dimensions; d++) {
      open |= lowStep(bounds, d) == 0 ? 1 << d : 0;
    }
    return open;
  }

  int topStep() {
    return topStep;
  }

  /** Adds a reading's step in one dimension to its steps in those above. */
  long push(long steps, int step) {
    return steps << (2 * bits) | step;
  }

  /** Returns the lanes of a reading, all of whose steps have been pushed. */
  long reading(long steps) {
    return leastReading + steps - (steps << bits);
  }

  /** Returns 1 if bounds may hold a reading, and else 0: a branch on that could not be guessed. */
  int mayHold(long bounds, long point) {
    return Long.numberOfTrailingZeros(~(point - bounds) & guards) >>> 6;
  }

  /** Returns 1 if bounds hold a reading whatever the rounding hid, and else 0. */
  int surelyHolds(long bounds, long point) {
    return mayHold(bounds, point) & mayHold(bounds + ones, point);
  }
}
