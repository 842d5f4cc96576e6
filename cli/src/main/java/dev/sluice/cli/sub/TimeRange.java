package dev.sluice.cli.sub;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.formats.time.TimeParser;
import dev.sluice.readings.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options {@code --from} and {@code --to}. */
final class TimeRange {
  private static final String NOW = "now";
  private static final String START = "start";
  private static final Pattern AGE = Pattern.compile("(\\d{1,9})([smhd])");
  private static final Map<String, ChronoUnit> AGE_UNITS =
      Map.of(
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  @Option(
      names = "--from",
      paramLabel = "WHEN",
      description =
          "Where to begin: now (the default), start, a time such as 2013-07-04T12:00Z, or an age"
              + " such as 30s, 10m, 2h or 7d. Times are compared with @time.")
  private String from = NOW;

  @Option(
      names = "--to",
      paramLabel = "WHEN",
      description = "Answer once, and end: at now, or just before a time or an age.")
  private @Nullable String to;

  boolean isOneTime() {
    return to != null;
  }

  /** Returns whether the range starts and ends at this moment, which is seldom what was meant. */
  boolean isEmpty(Instant now) {
    return from.equals(NOW) && to != null && (to.equals(NOW) || !end(to, now).isAfter(now));
  }

  SubscribeOptions options(Instant now) {
    SubscribeOptions options = SubscribeOptions.defaults();
    Instant start = Instant.MIN;
    if (from.equals(START)) {
      options = options.fromStart();
    } else if (!from.equals(NOW)) {
      start = parse(from, now, "--from takes now, start, a time or an age such as 10m");
      options = options.from(start);
    }
    if (to == null) {
      return options;
    } else if (to.equals(NOW)) {
      return options.toNow();
    }
    Instant end = end(to, now);
    if (end.isBefore(start)) {
      throw CommandFailure.badInput("--to " + to + " lies before --from " + from);
    }
    return options.to(end);
  }

  private static Instant end(String to, Instant now) {
    return parse(to, now, "--to takes now, a time or an age such as 10m");
  }

  private static Instant parse(String text, Instant now, String usage) {
    Matcher age = AGE.matcher(text);
    try {
      return Values.instant(
          age.matches()
              ? Values.epochNanos(
                  now.minus(Long.parseLong(age.group(1)), AGE_UNITS.get(age.group(2))))
              : TimeParser.standard(ZoneOffset.UTC).parse(text));
    } catch (DateTimeException | IllegalArgumentException e) {
      // The parser's advice is for pub, which has options that this command lacks.
      throw CommandFailure.badInput(
          usage + ", and '" + text + "' is none of these; a time looks like 2013-07-04T12:00Z");
    }
  }
}
