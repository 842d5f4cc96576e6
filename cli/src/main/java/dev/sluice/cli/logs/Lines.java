package dev.sluice.cli.logs;

import dev.sluice.broker.events.Events;
import dev.sluice.formats.output.Terminal;
import dev.sluice.readings.Values;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;

/**
 * Writes each entry as one line: its time in UTC, its level and its message.
 *
 * <p>Messages quote what clients send, so control characters are escaped and length is capped. Only
 * a stack trace takes further lines, and each is indented. So a line that starts with a time is
 * always the broker's own.
 *
 * <p>Whoever can reach a port can cause entries, so each method that logs has a ration. The next
 * line from it says how many were left out.
 */
final class Lines extends Handler {
  static final int MAX_CHARS = 2000;
  static final int RATION = 20;
  static final Duration RATION_PERIOD = Duration.ofMinutes(1);

  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private static final class Ration {
    Instant since = Instant.EPOCH;
    int used;
    long leftOut;
  }

  private final PrintStream out;
  private final Formatter messages = new SimpleFormatter();

  /** By class and method, so its size is bounded by the program's. */
  private final Map<String, Ration> rations = new HashMap<>();

  Lines(PrintStream out) {
    this.out = out;
  }

  @Override
  public synchronized void publish(LogRecord entry) {
    LogLevel level = LogLevel.of(entry.getLevel());
    long leftOut = 0;
    // Events are thinned where they arise, subject by subject.
    if (level != LogLevel.DEBUG && !Events.class.getName().equals(entry.getLoggerName())) {
      Ration ration = rationOf(entry);
      if (ration.used == RATION) {
        ration.leftOut++;
        return;
      }
      ration.used++;
      leftOut = ration.leftOut;
      ration.leftOut = 0;
    }
    StringBuilder text = new StringBuilder(TIME.format(entry.getInstant()));
    text.append(' ').append(level).append(' ');
    text.append(safe(String.valueOf(messages.formatMessage(entry))));
    if (leftOut > 0) {
      text.append(" (and ").append(leftOut).append(" like it)");
    }
    if (entry.getThrown() != null) {
      StringWriter trace = new StringWriter();
      entry.getThrown().printStackTrace(new PrintWriter(trace));
      trace.toString().lines().forEach(line -> text.append("\n\t").append(safe(line.strip())));
    }
    out.print(text.append('\n'));
  }

  private Ration rationOf(LogRecord entry) {
    String place = entry.getSourceClassName() + "." + entry.getSourceMethodName();
    Ration ration = rations.computeIfAbsent(place, unused -> new Ration());
    // Either way, since a clock may be set back.
    if (Duration.between(ration.since, entry.getInstant()).abs().compareTo(RATION_PERIOD) >= 0) {
      ration.since = entry.getInstant();
      ration.used = 0;
    }
    return ration;
  }

  private static String safe(String text) {
    return Terminal.safe(Values.abridge(text, MAX_CHARS, "…"));
  }

  @Override
  public void flush() {
    out.flush();
  }

  @Override
  public void close() {
    flush();
  }
}
