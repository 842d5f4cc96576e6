package dev.sluice.predicate.index;

import org.jspecify.annotations.Nullable;

/** The part of space that a subtree answers for, told as the turns that lead to it. */
record Region(@Nullable Region parent, int depth, int dimension, double cut, Turn turn) {
  /** A node's children. */
  enum Turn {
    /** The tiles that reach below the cut, for readings below it. */
    BELOW,
    /** The tiles that reach the cut or above, for readings there. */
    ABOVE,
    /** The tiles that are set aside rather than copied to both sides, for all readings. */
    ASIDE
  }

  /** The region of a root. */
  static final Region ALL = new Region(null, 0, Split.NO_DIMENSION, 0, Turn.ASIDE);

  Region child(Split split, Turn turn) {
    return new Region(this, depth + 1, split.dimension(), split.at(), turn);
  }

  /** Returns the least coordinate inside. */
  double start(int dimension) {
    return nearest(dimension, Turn.ABOVE, Double.NEGATIVE_INFINITY);
  }

  /** Returns the least coordinate past all that are inside. */
  double end(int dimension) {
    return nearest(dimension, Turn.BELOW, Double.POSITIVE_INFINITY);
  }

  private double nearest(int wanted, Turn way, double otherwise) {
    for (Region at = this; at != null; at = at.parent) {
      if (at.dimension == wanted && at.turn == way) {
        return at.cut;
      }
    }
    return otherwise;
  }

  /**
   * Returns the double that is halfway, by count, between the earlier cuts on either side of a
   * place. There are 2^64 doubles, so no path can take more than 64 such cuts in one dimension.
   */
  double bisect(int wanted, double place) {
    double low = Double.NEGATIVE_INFINITY;
    double high = Double.POSITIVE_INFINITY;
    for (Region at = this; at != null; at = at.parent) {
      if (at.dimension == wanted && at.cut < place) {
        low = Math.max(low, at.cut);
      } else if (at.dimension == wanted) {
        high = Math.min(high, at.cut);
      }
    }
    long a = rank(Double.doubleToRawLongBits(low));
    long b = rank(Double.doubleToRawLongBits(high));
    return Double.longBitsToDouble(rank(a + ((b - a) >>> 1)));
  }

  /** Turns a double's bits into its place among the doubles, counted from zero, and back. */
  private static long rank(long bits) {
    return bits < 0 ? Long.MIN_VALUE - bits : bits;
  }
}
