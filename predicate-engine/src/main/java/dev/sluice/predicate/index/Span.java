package dev.sluice.predicate.index;

import dev.sluice.predicate.box.Cut;
import dev.sluice.predicate.box.Interval;
import dev.sluice.predicate.index.Axis.Scale;
import dev.sluice.predicate.query.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A closed stretch of an axis that holds all the values of an interval.
 *
 * @param text on the scale {@link Scale#TEXT}, the text whose code will stand for both bounds
 * @param exact whether it holds no other values
 */
record Span(Axis axis, double low, double high, @Nullable String text, boolean exact) {
  /** Below this every integer is a double, so a comparison of coordinates is one of values. */
  private static final double EXACT_LIMIT = 0x1p53;

  /** Returns the span of an interval, or null if no axis can bound it. */
  static @Nullable Span of(Path path, Interval interval) {
    return switch (interval.domain()) {
      case NUMBER -> between(new Axis(path, Scale.NUMBER, 0), interval.low(), interval.high());
      case TIME -> between(new Axis(path, Scale.TIME, 0), interval.low(), interval.high());
      case FALSE -> new Span(new Axis(path, Scale.BOOLEAN, 0), 0, 0, null, true);
      case TRUE -> new Span(new Axis(path, Scale.BOOLEAN, 0), 1, 1, null, true);
      case TEXT ->
          interval.onlyValue() instanceof String text
              ? new Span(new Axis(path, Scale.TEXT, 0), 0, 0, text, true)
              : sharedPrefix(path, interval);
      case ABSENT, OTHER -> null;
    };
  }

  /** Returns whether it is one coordinate, and so can be hashed. */
  boolean isPoint() {
    return low == high;
  }

  /** An open end moves in to the next double; an end beyond the exact limit rounds outward. */
  private static Span between(Axis axis, Cut low, Cut high) {
    double from = low.nearest();
    double to = high.nearest();
    boolean fromExact = Math.abs(from) < EXACT_LIMIT;
    boolean toExact = Math.abs(to) < EXACT_LIMIT;
    return new Span(
        axis,
        (fromExact && low.isAbove() ? Math.nextUp(from) : from) + 0.0,
        (toExact && !high.isAbove() ? Math.nextDown(to) : to) + 0.0,
        null,
        (fromExact || low.isUnbounded()) && (toExact || high.isUnbounded()));
  }

  /** Returns the point of what all of an interval's texts start with, if that is anything. */
  private static @Nullable Span sharedPrefix(Path path, Interval interval) {
    if (!(interval.high().value() instanceof String high)) {
      return null;
    }
    String low = (String) Objects.requireNonNull(interval.low().value());
    int length = 0;
    // Below the surrogates, the order of chars is that of code points.
    while (length < Math.min(low.length(), high.length())
        && high.charAt(length) < Character.MIN_SURROGATE) {
      int gap = high.charAt(length) - low.charAt(length);
      if (gap != 0) {
        // LIKE 'ab%' runs from 'ab' to just below 'ac'.
        length += gap == 1 && high.length() == length + 1 && !interval.high().isAbove() ? 1 : 0;
        break;
      }
      length++;
    }
    double at = Axis.prefixCoordinate(low, length);
    return length == 0 ? null : new Span(new Axis(path, Scale.PREFIX, length), at, at, null, false);
  }
}
