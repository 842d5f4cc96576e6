package dev.sluice.formats.input;

import tools.jackson.core.io.NumberInput;

/**
 * Reads a cell as a number, in one pass and with no object, and holds the last one read.
 *
 * <p>What only looks like a number is none: {@code 007}, an integer past 64 bits, or an exponent
 * that no double has. Up to 15 digits, one exact multiplication or division gives the nearest
 * double (Clinger's fast path); Jackson's parser does the rest.
 */
final class Numeral {
  /** So many digits are a double with no rounding. */
  static final int MAX_EXACT_DIGITS = 15;

  private static final int MAX_LONG_DIGITS = 18;
  private static final int MAX_DIGITS = 100;
  private static final int MAX_MAGNITUDE = 308;
  private static final int EXPONENT_DIGITS = 4;
  private static final String OTHER_GROUPINGS = " '\u00A0\u202F\u2019";
  private static final double[] POWERS = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22
  };

  private final char[] digits = new char[MAX_DIGITS + "e-".length() + EXPONENT_DIGITS];
  private int digitCount;
  private long mantissa;
  private int exponent;
  private boolean negative;
  private boolean integer;
  private boolean fraction;
  private char grouping;

  /** Returns whether a range of characters, which is not empty, is a number. */
  boolean read(char[] text, int from, int to, DecimalMark mark) {
    char first = text[from];
    negative = first == '-' || first == '\u2212';
    int start = negative || first == '+' ? from + 1 : from;
    long value = 0;
    int at = start;
    while (at < to && isDigit(text[at])) {
      value = 10 * value + (text[at++] - '0');
    }
    if (at < to || at - start > MAX_LONG_DIGITS) {
      return to - start <= MAX_DIGITS && readAny(text, start, to, mark);
    }
    mantissa = value;
    integer = true;
    fraction = false;
    grouping = 0;
    return at > start && (start > from || first != '0' || at - start == 1);
  }

  /** Returns where a range of characters starts once the zeros before another digit are cut. */
  static int afterLeadingZeros(char[] text, int from, int to) {
    int at = from;
    while (at + 1 < to && text[at] == '0' && isDigit(text[at + 1])) {
      at++;
    }
    return at;
  }

  /** Returns the double nearest to {@link #MAX_EXACT_DIGITS} digits times a small power of ten. */
  static double exact(long digits, int exponent) {
    return exponent < 0 ? digits / POWERS[-exponent] : digits * POWERS[exponent];
  }

  static BadInputException refuse(long line, String text, String field) {
    return new BadInputException(
        line,
        "%s in %s is no number; if it stands for no value, name it with --absent"
            .formatted(BadInputException.quote(text), BadInputException.quote(field)));
  }

  boolean isInteger() {
    return integer;
  }

  /** Returns whether it had a decimal mark. */
  boolean hasFraction() {
    return fraction;
  }

  /** Returns whether it had a point or a comma, whose meaning the decimal mark gave. */
  boolean dependsOnMark() {
    return fraction || grouping == ',' || grouping == '.';
  }

  long longValue() {
    return negative ? -mantissa : mantissa;
  }

  double doubleValue() {
    if (integer) {
      return (double) longValue();
    }
    double size;
    if (digitCount <= MAX_EXACT_DIGITS && Math.abs(exponent) < POWERS.length) {
      size = exact(mantissa, exponent);
    } else {
      size = NumberInput.parseDouble(digits, 0, appendExponent(), true);
    }
    return negative ? -size : size;
  }

  /** Writes the exponent after the digits, and returns where it ends. */
  private int appendExponent() {
    digits[digitCount] = 'e';
    digits[digitCount + 1] = exponent < 0 ? '-' : '+';
    int end = digitCount + 2 + EXPONENT_DIGITS;
    for (int i = 1, rest = Math.abs(exponent); i <= EXPONENT_DIGITS; i++, rest /= 10) {
      digits[end - i] = (char) ('0' + rest % 10);
    }
    return end;
  }

  private boolean readAny(char[] text, int start, int to, DecimalMark mark) {
    digitCount = 0;
    mantissa = 0;
    exponent = 0;
    grouping = 0;
    int at = takeDigits(text, start, to);
    if (digitCount > 0 && digitCount <= 3 && text[start] != '0' && at + 3 < to) {
      at = takeGroups(text, at, to, mark);
    }
    fraction = at < to && text[at] == mark.fraction;
    if (fraction) {
      int whole = digitCount;
      at = takeDigits(text, at + 1, to);
      exponent = whole - digitCount;
    }
    // Without a fraction, "555 123 456" is more likely a telephone's.
    if (digitCount == 0 || (grouping == ' ' && !fraction)) {
      return false;
    }
    integer = !fraction && at == to;
    if (at < to) {
      boolean leadingZero = !fraction && digitCount > 1 && text[start] == '0';
      return !leadingZero && (text[at] == 'e' || text[at] == 'E') && takeExponent(text, at + 1, to);
    }
    return fraction || (text[start] != '0' && fitsLong());
  }

  private int takeGroups(char[] text, int from, int to, DecimalMark mark) {
    char separator = text[from];
    int at = from;
    if (separator == mark.fraction
        || (separator != mark.grouping && OTHER_GROUPINGS.indexOf(separator) < 0)) {
      return at;
    }
    while (at + 3 < to
        && text[at] == separator
        && isDigit(text[at + 1])
        && isDigit(text[at + 2])
        && isDigit(text[at + 3])) {
      grouping = separator;
      at = takeDigits(text, at + 1, at + 4);
    }
    return at;
  }

  private int takeDigits(char[] text, int from, int to) {
    int at = from;
    for (; at < to && isDigit(text[at]); at++) {
      digits[digitCount++] = text[at];
      mantissa = 10 * mantissa + (text[at] - '0');
    }
    return at;
  }

  private boolean takeExponent(char[] text, int from, int to) {
    boolean down = from < to && text[from] == '-';
    int start = down || (from < to && text[from] == '+') ? from + 1 : from;
    int power = 0;
    for (int at = start; at < to; at++) {
      if (!isDigit(text[at]) || power > MAX_MAGNITUDE) {
        return false;
      }
      power = 10 * power + (text[at] - '0');
    }
    exponent += down ? -power : power;
    if (start == to || power < MAX_MAGNITUDE - MAX_DIGITS) {
      return start < to;
    }
    double size = Math.abs(doubleValue());
    return size > 0 && Double.isFinite(size);
  }

  /** Nineteen digits fit in 64 bits unsigned, so an overflow shows as a negative mantissa. */
  private boolean fitsLong() {
    return digitCount <= MAX_LONG_DIGITS + 1
        && (mantissa >= 0 || (negative && mantissa == Long.MIN_VALUE));
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
