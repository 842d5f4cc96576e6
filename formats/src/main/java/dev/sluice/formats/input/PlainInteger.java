package dev.sluice.formats.input;

/**
 * The fast path for the commonest cell: digits, perhaps after a minus. {@link Numeral} reads all of
 * these too, and whatever this declines.
 */
final class PlainInteger {
  /** Stands for a cell that needs a closer look. */
  static final long NONE = Long.MIN_VALUE;

  /** This many characters fit in a long, at 16 bits each. They are read even past a cell's end. */
  static final int LANES = 4;

  private static final int MAX_CHARS = 18;
  private static final long EACH_LANE = 0x0001_0001_0001_0001L;

  private PlainInteger() {}

  /** Returns the value of a range of characters, or {@link #NONE}. */
  static long read(char[] text, int from, int to) {
    if (from == to || text[from] > '9') {
      return NONE;
    }
    return to - from <= LANES ? readShort(text, from, to - from) : readLong(text, from, to);
  }

  /** Takes all lanes at once, since a branch on the length or sign would often be guessed wrong. */
  private static long readShort(char[] text, int from, int length) {
    long first = text[from];
    // Three masks, each of all ones or none.
    long several = (1L - length) >> 63;
    long minus = (((first ^ '-') - 1) >> 63) & several;
    long leadingZero = (((first ^ '0') - 1) >> 63) & several;
    long lanes =
        (first + (minus & ('0' - '-')))
            | ((long) text[from + 1] << 16)
            | ((long) text[from + 2] << 32)
            | ((long) text[from + 3] << 48);
    long digits = (lanes ^ ('0' * EACH_LANE)) << (Character.SIZE * (LANES - length));
    long overNine = (digits | (digits + (0x7FFF - 9) * EACH_LANE)) & (EACH_LANE << 15);
    long pairs = (10 * digits + (digits >>> 16)) & 0xFFFF_0000_FFFFL;
    long size = (100 * pairs + (pairs >>> 32)) & 0xFFFF;
    return (overNine | leadingZero) != 0 ? NONE : (size ^ minus) - minus;
  }

  private static long readLong(char[] text, int from, int to) {
    boolean negative = text[from] == '-';
    if (to - from > MAX_CHARS || text[from] == '0') {
      return NONE;
    }
    long size = 0;
    for (int i = negative ? from + 1 : from; i < to; i++) {
      if (text[i] < '0' || text[i] > '9') {
        return NONE;
      }
      size = 10 * size + (text[i] - '0');
    }
    return negative ? -size : size;
  }
}
