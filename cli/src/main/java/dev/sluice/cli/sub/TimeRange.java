package dev.sluice.cli.sub;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.formats.time.Moments;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options {@code --from} and {@code --to}. */
final class TimeRange {
  private static final String NOW = "now";
  private static final String START = "start";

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
    try {
      return Moments.parse(text, now, usage);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.badInput(String.valueOf(e.getMessage()));
    }
  }
}
