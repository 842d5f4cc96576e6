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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads times by a {@link DateTimeFormatter} pattern, strictly: February has no 30th, and a pattern
 * that reads only part of a date or a clock is an error, never midnight.
 */
final class TimePattern {
  private static final Pattern QUOTED_OR_YEAR = Pattern.compile("'[^']*'|y+|u+");
  private static final Pattern YEAR_OR_MONTH = Pattern.compile("[yuM\\W]+");

  private final String pattern;
  private final DateTimeFormatter formatter;

  TimePattern(String pattern) {
    this.pattern = pattern;
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    int from = 0;
    for (Matcher part = QUOTED_OR_YEAR.matcher(pattern); part.find(); ) {
      // Java would put 98 in 2098.
      if (part.group().equals("yy") || part.group().equals("uu")) {
        builder.appendPattern(pattern.substring(from, part.start()));
        builder.appendValueReduced(ChronoField.YEAR, 2, 2, 1900 + DateOrder.PIVOT_YEAR);
        from = part.end();
      }
    }
    formatter =
        builder
            .appendPattern(pattern.substring(from))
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
    if (date == null
        && YEAR_OR_MONTH.matcher(pattern).matches()
        && fields.isSupported(ChronoField.YEAR)) {
      boolean monthly = fields.isSupported(ChronoField.MONTH_OF_YEAR);
      int month = monthly ? fields.get(ChronoField.MONTH_OF_YEAR) : 1;
      date = LocalDate.of(fields.get(ChronoField.YEAR), month, 1);
    }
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
