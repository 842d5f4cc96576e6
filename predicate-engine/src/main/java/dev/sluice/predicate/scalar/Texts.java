package dev.sluice.predicate.scalar;

/** The text functions. Positions and lengths count code points, from 1. */
final class Texts {
  /** Text that a function would grow past this many characters is null instead. */
  static final int MAX_GROWN_CHARS = 1 << 20;

  private Texts() {}

  static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  static void trim(Arguments a, boolean start, boolean end, Cell out) {
    String text = a.text(0);
    String unwanted = a.size() == 1 ? " " : a.text(1);
    int from = 0;
    int to = text.length();
    while (start && from < to && unwanted.indexOf(text.codePointAt(from)) >= 0) {
      from = text.offsetByCodePoints(from, 1);
    }
    while (end && from < to && unwanted.indexOf(text.codePointBefore(to)) >= 0) {
      to = text.offsetByCodePoints(to, -1);
    }
    out.setText(text.substring(from, to));
  }

  /** A negative start counts from the end; a negative length takes what precedes the start. */
  static void substr(Arguments a, Cell out) {
    long start = clamped(a.whole(1));
    long from = start < 0 ? length(a.text(0)) + start : start - 1;
    long to = a.size() == 2 ? Long.MAX_VALUE : from + clamped(a.whole(2));
    out.setText(slice(a.text(0), Math.min(from, to), Math.max(from, to)));
  }

  /** A negative count says how many to leave off. */
  static void left(Arguments a, Cell out) {
    long count = clamped(a.whole(1));
    out.setText(slice(a.text(0), 0, count < 0 ? length(a.text(0)) + count : count));
  }

  /** A negative count says how many to leave off. */
  static void right(Arguments a, Cell out) {
    long count = clamped(a.whole(1));
    out.setText(slice(a.text(0), count < 0 ? -count : length(a.text(0)) - count, Long.MAX_VALUE));
  }

  static void position(Arguments a, Cell out) {
    int at = a.text(0).indexOf(a.text(1));
    out.setLong(at < 0 ? 0 : a.text(0).codePointCount(0, at) + 1L);
  }

  static void replace(Arguments a, Cell out) {
    String text = a.text(0);
    String old = a.text(1);
    long growth = (long) occurrences(text, old) * (a.text(2).length() - old.length());
    if (growth > 0 && text.length() + growth > MAX_GROWN_CHARS) {
      out.setNull();
    } else {
      out.setText(old.isEmpty() ? text : text.replace(old, a.text(2)));
    }
  }

  /** A negative part counts from the end; one that is not there is empty. */
  static void splitPart(Arguments a, Cell out) {
    String text = a.text(0);
    String separator = a.text(1);
    int last = occurrences(text, separator);
    long part = a.whole(2) < 0 ? last + 1 + a.whole(2) : a.whole(2) - 1;
    if (part < 0 || part > last) {
      out.setText("");
      return;
    }
    int from = 0;
    for (int i = 0; i < part; i++) {
      from = text.indexOf(separator, from) + separator.length();
    }
    out.setText(text.substring(from, part == last ? text.length() : text.indexOf(separator, from)));
  }

  static void concat(Arguments a, boolean skipNulls, Cell out) {
    StringBuilder joined = new StringBuilder();
    for (int i = 0; i < a.size(); i++) {
      Cell part = a.cell(i);
      Type.TEXT.convert(part);
      if (part.isNull() ? !skipNulls : joined.length() + part.text().length() > MAX_GROWN_CHARS) {
        out.setNull();
        return;
      }
      joined.append(part.isNull() ? "" : part.text());
    }
    out.setText(joined.toString());
  }

  private static int occurrences(String text, String part) {
    int count = 0;
    int at = part.isEmpty() ? -1 : text.indexOf(part);
    for (; at >= 0; at = text.indexOf(part, at + part.length())) {
      count++;
    }
    return count;
  }

  /** Returns the code points in a half-open range from 0, which may reach outside the text. */
  private static String slice(String text, long from, long to) {
    int length = length(text);
    int first = (int) Math.max(0, Math.min(length, from));
    int end = (int) Math.max(first, Math.min(length, to));
    int offset = text.offsetByCodePoints(0, first);
    return text.substring(offset, text.offsetByCodePoints(offset, end - first));
  }

  /** Keeps a count small enough that sums of counts cannot overflow. */
  private static long clamped(long count) {
    return Math.max(Long.MIN_VALUE / 4, Math.min(Long.MAX_VALUE / 4, count));
  }
}
