package dev.sluice.proto;

/**
 * Rice codes with a logarithmic tail.
 *
 * <p>Gaps between filtered positions, and a sensor's changes, fall off about geometrically. There a
 * Rice code comes close to the entropy with one byte of header, so it pays from a dozen values up,
 * where a Huffman table would not. A value's high part is unary while small, then an Elias gamma
 * code, so an outlier costs twice its length at worst. Its low bits follow as they are.
 */
final class Rice {
  private static final int UNARY_LIMIT = 6;

  /** The mean bits, in tenths, of a high part that is 0 to 3 bits long. */
  private static final int[] SHORT_TENTHS = {10, 20, 34, 62};

  private Rice() {}

  /** A number of low bits, and about what a sequence then takes. */
  record Fit(int lowBits, long bytes) {}

  /** Fits the code to a sequence, given how many of its values have each length in bits. */
  static Fit fit(int[] countByLength, int count) {
    int median = 0;
    for (int seen = countByLength[0]; 2 * seen < count; seen += countByLength[median]) {
      median++;
    }
    Fit best = new Fit(0, Long.MAX_VALUE);
    for (int low = Math.max(0, median - 2); low <= Math.min(median + 2, Long.SIZE - 1); low++) {
      long tenths = 10L * low * count;
      for (int length = 0; length < countByLength.length; length++) {
        int high = Math.max(0, length - low);
        int each =
            high < SHORT_TENTHS.length ? SHORT_TENTHS[high] : 10 * (UNARY_LIMIT + 2 * high - 1);
        tenths += (long) countByLength[length] * each;
      }
      long bytes = tenths / 80 + 1;
      best = bytes < best.bytes ? new Fit(low, bytes) : best;
    }
    return best;
  }

  static void write(Output out, long unsigned, int lowBits) {
    long high = unsigned >>> lowBits;
    if (high >= 0 && high < UNARY_LIMIT) {
      out.writeBits(1L << high, (int) high + 1);
    } else {
      long excess = high - (UNARY_LIMIT - 1);
      int length = Output.bitLength(excess) - 1;
      out.writeBits(0, UNARY_LIMIT);
      out.writeBits(1L << length, length + 1);
      out.writeBits(excess ^ (1L << length), length);
    }
    out.writeBits(unsigned & ((1L << lowBits) - 1), lowBits);
  }

  static void read(Input in, long[] values, int count, int lowBits) {
    in.require(lowBits < Long.SIZE && count / Byte.SIZE <= in.remaining(), "a bad Rice code");
    long bit = 0;
    for (int i = 0; i < count; i++) {
      long high = Long.numberOfTrailingZeros(in.peekBits(bit));
      if (high < UNARY_LIMIT) {
        bit += high + 1;
      } else {
        int length = Long.numberOfTrailingZeros(in.peekBits(bit + UNARY_LIMIT, Long.SIZE));
        in.require(length < Long.SIZE, "a bad Rice code");
        bit += UNARY_LIMIT + length + 1;
        high = ((1L << length) | in.peekBits(bit, length)) + (UNARY_LIMIT - 1);
        bit += length;
      }
      values[i] = (high << lowBits) | in.peekBits(bit, lowBits);
      bit += lowBits;
    }
    in.takeBits(bit);
  }
}
