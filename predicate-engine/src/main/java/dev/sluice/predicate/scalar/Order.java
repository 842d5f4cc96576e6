package dev.sluice.predicate.scalar;

import dev.sluice.readings.Kind;

/**
 * How values compare: numbers exactly, text by code point, false before true, and times as they
 * fall. Each method returns a negative number, zero or a positive one.
 */
public final class Order {
  /** The {@link Kind#bit}s of numbers. */
  public static final int NUMBERS = Kind.INTEGER.bit() | Kind.DOUBLE.bit();

  private static final int ORDERED_APART = Kind.BOOLEAN.bit() | Kind.TIME.bit() | Kind.TEXT.bit();

  private Order() {}

  /** Returns the {@link Kind#bit}s of the kinds that compare with this one. */
  public static int comparableKinds(Kind kind) {
    return (kind.bit() & NUMBERS) != 0 ? NUMBERS : kind.bit() & ORDERED_APART;
  }

  /** Returns whether the two compare at all; if not, a comparison of them is unknown. */
  public static boolean comparable(Cell a, Cell b) {
    return (comparableKinds(a.kind()) & b.kind().bit()) != 0;
  }

  /** Compares two cells that are {@link #comparable}. */
  public static int compare(Cell a, Cell b) {
    if (a.kind() == Kind.DOUBLE) {
      return b.kind() == Kind.DOUBLE
          ? compareDoubles(a.number(), b.number())
          : -compare(b.word(), a.number());
    } else if (b.kind() == Kind.DOUBLE) {
      return compare(a.word(), b.number());
    }
    return a.kind() == Kind.TEXT
        ? compareText(a.text(), b.text())
        : Long.compare(a.word(), b.word());
  }

  /** Compares an integer with a double, rounding neither. */
  public static int compare(long a, double b) {
    int rounded = compareDoubles((double) a, b);
    if (rounded != 0) {
      return rounded;
    }
    // The double is whole now, and is a long too unless it is 2^63.
    return b >= 0x1p63 ? -1 : Long.compare(a, (long) b);
  }

  /** Compares doubles, with the two zeros equal. */
  public static int compareDoubles(double a, double b) {
    return a < b ? -1 : a > b ? 1 : 0;
  }

  /** Compares text by code point, which is also the order of its UTF-8 bytes. */
  public static int compareText(String a, String b) {
    int shared = Math.min(a.length(), b.length());
    for (int i = 0; i < shared; i++) {
      char x = a.charAt(i);
      char y = b.charAt(i);
      if (x != y) {
        return rank(x) - rank(y);
      }
    }
    return a.length() - b.length();
  }

  private static int rank(char unit) {
    return Character.isSurrogate(unit) ? unit + Character.MIN_SUPPLEMENTARY_CODE_POINT : unit;
  }
}
