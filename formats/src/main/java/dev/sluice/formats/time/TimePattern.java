package dev.sluice.formats.time;

import dev.sluice.readings.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.Locale;

/**
 * Reads times by a {@link DateTimeFormatter} pattern, strictly: February has no 30th, and a pattern
 * that reads only part of a date or a clock is an error, never midnight.
 */
final class TimePattern {
  private final String pattern;
  private final DateTimeFormatter formatter;

  TimePattern(String pattern) {
    this.pattern = pattern;
    formatter =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(pattern)
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);
  }

  long read(String text, WallClock clock) {
    TemporalAccessor fields;
    try {
      fields = formatter.parse(text);
    } catch (DateTimeParseException e) {
      String why = e.getCause() == null ? "" : ": " + e.getCause().getMessage();
      throw new DateTimeException("it does not fit --time-format \"" + pattern + "\"" + why, e);
    }
    if (fields.isSupported(ChronoField.INSTANT_SECONDS)) {
      Instant time = Instant.from(fields);
      try {
        return Values.epochNanos(time);
      } catch (IllegalArgumentException e) {
        throw new DateTimeException(TimeParser.OUT_OF_RANGE, e);
      }
    }
    LocalDate date = fields.query(TemporalQueries.localDate());
    LocalTime time = fields.query(TemporalQueries.localTime());
    if (date == null) {
      throw incomplete("date; the year is y, the month M and the day d");
    } else if (time == null
        && Arrays.stream(ChronoField.values())
            .anyMatch(field -> field.isTimeBased() && fields.isSupported(field))) {
      throw incomplete("time of day; the hour is H, or h with a for AM and PM");
    }
    return clock.toEpoch(Nanos.of(date, time == null ? 0 : time.toNanoOfDay()));
  }

  private DateTimeException incomplete(String what) {
    return new DateTimeException("--time-format \"" + pattern + "\" gives no whole " + what);
  }
}
