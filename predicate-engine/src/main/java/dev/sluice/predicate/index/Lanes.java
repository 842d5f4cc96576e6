package dev.sluice.predicate.index;

/**
 * A rectangle's rounded bounds in one word, all of which one subtraction tests.
 *
 * <p>A dimension has two lanes: the low bound, and the high one counted from the top. A reading is
 * packed alike, with a guard bit above each lane. Subtracting the bounds then leaves every guard
 * set only if the reading may be inside; if one more can be taken from each lane, it surely is. A
 * lane has 7 bits in four dimensions, and more in fewer.
 */
final class Lanes {
  /** The most dimensions that a word has lanes for. */
  static final int MAX_DIMENSIONS = 4;

  private static final int MAX_BITS = 20;

  private final int dimensions;
  private final int bits;
  private final int topStep;
  private final long ones;
  private final long guards;

  Lanes(int dimensions) {
    this.dimensions = dimensions;
    bits = Math.min(MAX_BITS, Long.SIZE / Math.max(1, 2 * dimensions));
    topStep = (1 << stepBits()) - 1;
    long each = 0;
    for (int lane = 0; lane < 2 * dimensions; lane++) {
      each |= 1L << (lane * bits);
    }
    ones = each;
    guards = ones << stepBits();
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

  int topStep() {
    return topStep;
  }

  /** Returns the bits that a reading has set besides its lanes. */
  long guards() {
    return guards;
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
