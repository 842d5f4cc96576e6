package dev.sluice.formats.time;

import dev.sluice.readings.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the ends of a query's range, as users type them. */
public final class Moments {
  private static final Pattern AGE = Pattern.compile("(\\d{1,9})([smhd])");
  private static final Map<String, ChronoUnit> AGE_UNITS =
      Map.of(
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  private Moments() {}

  /**
   * Reads a time, or an age such as {@code 10m}.
   *
   * @param usage lists what is taken, and opens the message of a refusal
   * @throws IllegalArgumentException if it is neither
   */
  public static Instant parse(String text, Instant now, String usage) {
    Matcher age = AGE.matcher(text);
    try {
      return Values.instant(
          age.matches()
              ? Values.epochNanos(
                  now.minus(Long.parseLong(age.group(1)), AGE_UNITS.get(age.group(2))))
              : TimeParser.standard(ZoneOffset.UTC).parse(text));
    } catch (DateTimeException | IllegalArgumentException e) {
      // The parser's advice is for publishers, who have options that a query lacks.
      throw new IllegalArgumentException(
          usage + ", and '" + text + "' is none of these; a time looks like 2013-07-04T12:00Z", e);
    }
  }
}
