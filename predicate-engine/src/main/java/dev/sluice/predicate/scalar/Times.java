package dev.sluice.predicate.scalar;

import dev.sluice.readings.Kind;
import dev.sluice.readings.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.List;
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

  /** Returns the parts that can be taken from a time, in lower case. */
  public static List<String> partNames() {
    return Arrays.stream(Part.values()).map(part -> part.word).toList();
  }

  /** Takes a named part, in UTC, of whatever a CAST makes a time of. */
  static void part(Arguments a, Cell out) {
    Cell time = a.cell(1);
    Type.TIMESTAMP.convert(time);
    out.setNull();
    for (Part part : Part.ALL) {
      if (!time.isNull() && part.word.equalsIgnoreCase(a.text(0))) {
        long value = Values.instant(time.word()).atOffset(ZoneOffset.UTC).getLong(part.field);
        out.setLong(part == Part.DOW ? value % DayOfWeek.SUNDAY.getValue() : value);
      }
    }
  }

  private enum Part {
    YEAR(ChronoField.YEAR),
    MONTH(ChronoField.MONTH_OF_YEAR),
    DAY(ChronoField.DAY_OF_MONTH),
    HOUR(ChronoField.HOUR_OF_DAY),
    MINUTE(ChronoField.MINUTE_OF_HOUR),
    SECOND(ChronoField.SECOND_OF_MINUTE),
    DOW(ChronoField.DAY_OF_WEEK),
    DOY(ChronoField.DAY_OF_YEAR);

    static final List<Part> ALL = List.of(values());

    final String word = name().toLowerCase(Locale.ROOT);
    final ChronoField field;

    Part(ChronoField field) {
      this.field = field;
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
