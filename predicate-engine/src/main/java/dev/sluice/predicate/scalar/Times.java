package dev.sluice.predicate.scalar;

import dev.sluice.readings.Kind;
import dev.sluice.readings.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;

/** Reads the times that a query may spell: ISO 8601, in UTC unless it says otherwise, or epochs. */
public final class Times {
  private static final int DATE_LENGTH = "2026-01-01".length();

  private Times() {}

  /** Sets the cell to the time that the text spells; if none, returns false and leaves it. */
  public static boolean readIso(String text, Cell out) {
    if (text.length() < DATE_LENGTH || text.charAt(4) != '-' || text.charAt(7) != '-') {
      return false;
    }
    try {
      OffsetDateTime time = OffsetDateTime.parse(text, Iso.FORMAT);
      out.setWord(Kind.TIME, Values.epochNanos(time.toInstant()));
      return true;
    } catch (DateTimeException | IllegalArgumentException notATime) {
      return false;
    }
  }

  /** Turns a number into the time it counts to, in the unit that its size suggests. */
  static void fromEpoch(Cell cell) {
    double size = Math.abs(cell.number());
    int digits = size < 1e11 ? 9 : size < 1e14 ? 6 : size < 1e17 ? 3 : 0;
    BigDecimal count =
        cell.isWhole() ? BigDecimal.valueOf(cell.whole()) : BigDecimal.valueOf(cell.number());
    try {
      cell.setWord(
          Kind.TIME,
          count.movePointRight(digits).setScale(0, RoundingMode.HALF_EVEN).longValueExact());
    } catch (ArithmeticException outOfRange) {
      cell.setNull();
    }
  }

  /** Keeps the formatter from being built for queries that spell no time. */
  private static final class Iso {
    static final DateTimeFormatter FORMAT =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("[['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ][XXX][X]]")
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
  }
}
