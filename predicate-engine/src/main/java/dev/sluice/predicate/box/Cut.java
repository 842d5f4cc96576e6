package dev.sluice.predicate.box;

import dev.sluice.predicate.scalar.Order;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Values;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A place between values, on one line that lays the {@link Domain}s end to end.
 *
 * <p>A cut lies just below or just above a value, never on it, so that open and closed ends need no
 * cases of their own: {@code x > 3 AND x <= 5} runs from above 3 to above 5.
 *
 * <p>A number or a time is its nearest double and the small integer that rounding lost. Comparing
 * those two in turn is exact over longs and doubles together, and 7 and 7.0 are the same cut.
 */
public final class Cut implements Comparable<Cut> {
  private static final double TWO_TO_63 = 0x1p63;
  private static final Cut[] STARTS = ends(Double.NEGATIVE_INFINITY, false);
  private static final Cut[] ENDS = ends(Double.POSITIVE_INFINITY, true);

  private final Domain domain;
  private final double key;
  private final short rest;
  private final String text;
  private final boolean above;

  private Cut(Domain domain, double key, int rest, String text, boolean above) {
    this.domain = domain;
    this.key = key;
    this.rest = (short) rest;
    this.text = text;
    this.above = above;
  }

  private static Cut[] ends(double key, boolean above) {
    return Arrays.stream(Domain.values())
        .map(domain -> new Cut(domain, key, 0, "", above))
        .toArray(Cut[]::new);
  }

  /** Returns the cut below all of a domain. */
  @SuppressWarnings("EnumOrdinal")
  static Cut start(Domain domain) {
    return domain == Domain.TEXT ? at("", false) : STARTS[domain.ordinal()];
  }

  /** Returns the cut above all of a domain. */
  @SuppressWarnings("EnumOrdinal")
  static Cut end(Domain domain) {
    return ENDS[domain.ordinal()];
  }

  /** Returns the cut just above or just below a boolean, long, double, time or string. */
  static Cut at(Object value, boolean above) {
    if (value instanceof Double number) {
      // Adding zero turns -0.0 into 0.0.
      return new Cut(Domain.NUMBER, number + 0.0, 0, "", above);
    } else if (value instanceof Long number) {
      return new Cut(Domain.NUMBER, number.doubleValue(), rest(number), "", above);
    } else if (value instanceof String string) {
      return new Cut(Domain.TEXT, 0, 0, string, above);
    } else if (value instanceof Instant time) {
      long nanos = Values.epochNanos(time);
      return new Cut(Domain.TIME, (double) nanos, rest(nanos), "", above);
    } else if (value instanceof Boolean truth) {
      Domain domain = truth ? Domain.TRUE : Domain.FALSE;
      return above ? end(domain) : start(domain);
    }
    throw new IllegalArgumentException("no order holds a " + value.getClass().getName());
  }

  private static int rest(long value) {
    return (int) (value - wrapped((double) value));
  }

  /** Converts a whole double, taking 2^63 modulo 2^64 where a cast would stop one short. */
  private static long wrapped(double whole) {
    return whole == TWO_TO_63 ? Long.MIN_VALUE : (long) whole;
  }

  /** Returns the domain that the cut lies in, or at an end of. */
  public Domain domain() {
    return domain;
  }

  /** Returns whether the cut lies above its value, rather than below it. */
  public boolean isAbove() {
    return above;
  }

  /** Returns whether the cut is the start or the end of its domain. */
  public boolean isUnbounded() {
    return Double.isInfinite(key) || (domain == Domain.TEXT && text.isEmpty() && !above);
  }

  /**
   * Returns the double nearest to a number or to a time's nanoseconds, or an infinity at the ends
   * of those domains. It rounds as casting a cell to double does, so order is never reversed.
   */
  public double nearest() {
    return key;
  }

  /**
   * Returns the value beside the cut: a {@link Long} if it is a whole number that fits one, else a
   * {@link Double}, {@link Instant}, {@link String} or {@link Boolean}; null if there is none.
   */
  public @Nullable Object value() {
    if (domain == Domain.FALSE || domain == Domain.TRUE) {
      return domain == Domain.TRUE;
    } else if (Double.isInfinite(key)) {
      return null;
    } else if (domain == Domain.TEXT) {
      return text;
    } else if (domain == Domain.TIME) {
      return Values.instant(wrapped(key) + rest);
    } else if (isLong()) {
      return wrapped(key) + rest;
    }
    return key;
  }

  private boolean isLong() {
    return rest != 0 || (key == Math.rint(key) && key >= -TWO_TO_63 && key < TWO_TO_63);
  }

  /** Returns whether one value alone lies between this cut and a higher one of its domain. */
  boolean enclosesOneValue(Cut high) {
    return !domain.isOrdered() || (key == high.key && rest == high.rest && text.equals(high.text));
  }

  /** Returns the least double above this cut of numbers. */
  double doubleAbove() {
    return rest > 0 || (rest == 0 && above) ? Math.nextUp(key) : key;
  }

  /** Returns the greatest double below this cut of numbers. */
  double doubleBelow() {
    return rest < 0 || (rest == 0 && !above) ? Math.nextDown(key) : key;
  }

  /** Estimates the characters that the value takes in SQL. */
  int weight() {
    return text.length() + (domain == Domain.TEXT ? 4 : 12);
  }

  /** Returns how many of some rising cuts lie below one cell. Allocates nothing. */
  static int countBelow(Cut[] cuts, Column column, int row) {
    Kind kind = column.kind(row);
    long word = column.words()[row];
    double key = 0;
    int rest = 0;
    String text = "";
    if (kind == Kind.DOUBLE) {
      key = Double.longBitsToDouble(word);
    } else if (kind == Kind.INTEGER || kind == Kind.TIME) {
      key = (double) word;
      rest = rest(word);
    } else if (kind == Kind.TEXT) {
      text = (String) column.objects()[(int) word];
    }
    Domain domain = Domain.of(column, row);
    int low = 0;
    int high = cuts.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = cuts[middle].compareValue(domain, key, rest, text);
      if (order < 0 || (order == 0 && !cuts[middle].above)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int compareValue(Domain otherDomain, double otherKey, int otherRest, String otherText) {
    if (domain != otherDomain) {
      return domain.compareTo(otherDomain);
    } else if (key != otherKey) {
      return key < otherKey ? -1 : 1;
    }
    return domain == Domain.TEXT ? Order.compareText(text, otherText) : rest - otherRest;
  }

  @Override
  public int compareTo(Cut other) {
    int order = compareValue(other.domain, other.key, other.rest, other.text);
    return order != 0 ? order : Boolean.compare(above, other.above);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cut cut && compareTo(cut) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * valueHash() + domain.name().hashCode();
  }

  /** Hashes the value beside the cut. For text it is the string's own hash. */
  int valueHash() {
    return Double.hashCode(key) + rest + text.hashCode();
  }

  @Override
  public String toString() {
    return (above ? "above " : "below ") + (isUnbounded() ? domain : value());
  }
}
