package dev.sluice.broker.dedup.filter;

/** Unsigned fields of 1 to 63 bits, laid end to end in words; and the arithmetic of hashes. */
final class Bits {
  /** What an array takes beyond its elements, with a reference to it. */
  static final int ARRAY_OVERHEAD_BYTES = 20;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private Bits() {}

  static long get(long[] words, int bit, int width) {
    int shift = bit & 63;
    long value = words[bit >>> 6] >>> shift;
    if (shift + width > Long.SIZE) {
      value |= words[(bit >>> 6) + 1] << -shift;
    }
    return value & mask(width);
  }

  static void set(long[] words, int bit, int width, long value) {
    int word = bit >>> 6;
    int shift = bit & 63;
    words[word] = (words[word] & ~(mask(width) << shift)) | (value << shift);
    if (shift + width > Long.SIZE) {
      words[word + 1] = (words[word + 1] & ~(mask(width) >>> -shift)) | (value >>> -shift);
    }
  }

  static long mask(int width) {
    return (1L << width) - 1;
  }

  /** Returns the bits that hold every number up to this one; at least 1. */
  static int widthOf(long greatest) {
    return Long.SIZE - Long.numberOfLeadingZeros(greatest | 1);
  }

  /** Returns the n-th of a family of hashes that stem from one, by SplitMix64's steps. */
  static long derive(long hash, long n) {
    long mixed = hash + n * GOLDEN_RATIO;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  /** Maps a hash's high bits evenly to the numbers below a bound. */
  static int below(long hash, int bound) {
    return (int) (((hash >>> 32) * bound) >>> 32);
  }
}
