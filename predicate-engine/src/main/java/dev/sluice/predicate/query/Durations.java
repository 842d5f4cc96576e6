package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser.DurationContext;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import org.antlr.v4.runtime.Token;

/** Reads and writes lengths of time, such as {@code 90 SECONDS} or {@code 1.5 HOURS}. */
public final class Durations {
  /** The longest duration: a hundred years, so that two of them add up within a long. */
  public static final long MAX_NANOS = Duration.ofDays(36_525).toNanos();

  private static final int MAX_NUMBER_CHARS = 40;

  /** From the longest to the shortest. */
  private enum Unit {
    WEEK(Duration.ofDays(7)),
    DAY(Duration.ofDays(1)),
    HOUR(Duration.ofHours(1)),
    MINUTE(Duration.ofMinutes(1)),
    SECOND(Duration.ofSeconds(1)),
    MILLISECOND(Duration.ofMillis(1)),
    MICROSECOND(Duration.ofNanos(1_000)),
    NANOSECOND(Duration.ofNanos(1));

    final long nanos;

    Unit(Duration length) {
      nanos = length.toNanos();
    }
  }

  private Durations() {}

  /** Returns a duration's canonical SQL, in the longest unit up to days that divides it. */
  public static String sql(long nanos) {
    for (Unit unit : Unit.values()) {
      if (nanos != 0 && unit != Unit.WEEK && nanos % unit.nanos == 0) {
        return nanos / unit.nanos + " " + unit + (nanos == unit.nanos ? "" : "S");
      }
    }
    return "0 SECONDS";
  }

  /** Returns from zero to {@link #MAX_NANOS}, or refuses the text. */
  static long nanos(DurationContext text) {
    if (text.unit == null) {
      throw new QueryException(
          text.start, "a duration is a number and a unit, apart and unquoted, such as 60 SECONDS");
    } else if (text.MINUS() != null) {
      throw new QueryException(text.start, "a duration cannot be negative");
    }
    long unitNanos = unit(text.unit).nanos;
    String digits = text.NUMBER().getText();
    // The double goes first, since an exact number with a vast exponent is dear.
    double roughly = Double.parseDouble(digits) * unitNanos;
    if (roughly > MAX_NANOS) {
      throw new QueryException(text.start, "a duration cannot be longer than 100 years");
    } else if (digits.matches("[0.]+")) {
      return 0;
    } else if (roughly >= 0.5 && digits.length() <= MAX_NUMBER_CHARS) {
      BigDecimal nanos = new BigDecimal(digits).multiply(BigDecimal.valueOf(unitNanos));
      if (nanos.stripTrailingZeros().scale() <= 0) {
        return nanos.longValueExact();
      }
    }
    throw new QueryException(text.start, "a duration must be a whole number of nanoseconds");
  }

  private static Unit unit(Token word) {
    String name = word.getText().toUpperCase(Locale.ROOT);
    for (Unit unit : Unit.values()) {
      if (name.equals(unit.name()) || name.equals(unit.name() + "S")) {
        return unit;
      }
    }
    throw new QueryException(
        word,
        name.matches("(MONTH|YEAR)S?")
            ? "months and years vary in length; write 30 DAYS or 365 DAYS"
            : "'"
                + shown(word.getText())
                + "' is not a unit; use MILLISECONDS, SECONDS, MINUTES, HOURS, DAYS or WEEKS");
  }
}
