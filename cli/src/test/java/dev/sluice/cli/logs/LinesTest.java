package dev.sluice.cli.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.events.Events;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class LinesTest {
  private static final Instant NOON = Instant.parse("2027-03-01T12:00:00Z");
  private static final String FORGERY = "x\n2027-03-01T12:00:00.000Z ERROR forged\r\u001b[2J\u2028";

  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final Lines lines = new Lines(new PrintStream(written, true, UTF_8));

  @Test
  void anEntryIsItsTimeLevelAndMessage() {
    lines.publish(entry("here", NOON, "it's {0} o'clock"));

    assertThat(log()).containsExactly("2027-03-01T12:00:00.000Z WARN it's {0} o'clock");
  }

  @Test
  void neitherAMessageNorAFailureCanForgeALine() {
    LogRecord entry = entry("here", NOON, FORGERY);
    entry.setThrown(new IllegalStateException(FORGERY, new IllegalArgumentException(FORGERY)));

    lines.publish(entry);

    assertThat(log().get(0)).endsWith("forged\\r\\u001b[2J\\u2028");
    assertThat(log().subList(1, log().size())).isNotEmpty().allMatch(line -> line.startsWith("\t"));
    assertThat(written.toString(UTF_8)).doesNotContain("\r", "\u001b", "\u2028");
  }

  @Test
  void aLongMessageIsCutShort() {
    lines.publish(entry("here", NOON, "x".repeat(1_000_000)));

    assertThat(log().get(0)).endsWith(" " + "x".repeat(Lines.MAX_CHARS) + "…");
  }

  @Test
  void aFloodFromOnePlaceIsCountedAndHidesNoOther() {
    for (int i = 0; i < Lines.RATION + 7; i++) {
      lines.publish(entry("noisy", NOON, "again"));
    }
    lines.publish(entry("quiet", NOON, "news"));
    lines.publish(entry("noisy", NOON.plus(Lines.RATION_PERIOD), "later"));

    assertThat(log()).hasSize(Lines.RATION + 2);
    assertThat(log().get(Lines.RATION)).endsWith("news");
    assertThat(log().get(Lines.RATION + 1)).endsWith("later (and 7 like it)");
  }

  @Test
  void eventsHaveNoRation() {
    LogRecord event = entry("record", NOON, "Linked");
    event.setLoggerName(Events.class.getName());

    for (int i = 0; i < 2 * Lines.RATION; i++) {
      lines.publish(event);
    }

    assertThat(log()).hasSize(2 * Lines.RATION);
  }

  private List<String> log() {
    return written.toString(UTF_8).lines().toList();
  }

  private static LogRecord entry(String method, Instant time, String message) {
    LogRecord entry = new LogRecord(Level.WARNING, message);
    entry.setInstant(time);
    entry.setSourceClassName("Somewhere");
    entry.setSourceMethodName(method);
    return entry;
  }
}
