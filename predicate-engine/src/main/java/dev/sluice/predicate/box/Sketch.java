package dev.sluice.predicate.box;

import it.unimi.dsi.fastutil.HashCommon;
import org.jspecify.annotations.Nullable;

/**
 * A bit for each hash of a side that is a set of many single values.
 *
 * <p>An index knows such a side by its ends, so it offers the side many values that lie between
 * members. One bit turns nine in ten of those away, where a search would miss the cache at each
 * step.
 */
final class Sketch {
  private static final int MIN_VALUES = 4;
  private static final int MIN_BITS_PER_VALUE = 8;

  private final long[] words;
  private final int shift;

  private Sketch(Cut[] cuts) {
    int bits = Math.max(Long.SIZE, Integer.highestOneBit(cuts.length * MIN_BITS_PER_VALUE));
    words = new long[bits / Long.SIZE];
    shift = Integer.numberOfLeadingZeros(bits) + 1;
    for (int i = 0; i < cuts.length; i += 2) {
      int bit = bit(cuts[i].valueHash());
      words[bit / Long.SIZE] |= 1L << bit;
    }
  }

  /** Returns a sketch of a side's cuts, or null unless they are of several single values. */
  static @Nullable Sketch of(Cut[] cuts) {
    if (cuts.length < 2 * MIN_VALUES) {
      return null;
    }
    for (int i = 0; i < cuts.length; i += 2) {
      if (!cuts[i].domain().isOrdered() || !cuts[i].enclosesOneValue(cuts[i + 1])) {
        return null;
      }
    }
    return new Sketch(cuts);
  }

  /** Returns true only if no value of the side has this {@link Cut#valueHash}. */
  boolean excludes(int valueHash) {
    int bit = bit(valueHash);
    return (words[bit / Long.SIZE] & 1L << bit) == 0;
  }

  private int bit(int hash) {
    return HashCommon.mix(hash) >>> shift;
  }
}
