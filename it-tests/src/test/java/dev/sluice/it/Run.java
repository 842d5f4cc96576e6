package dev.sluice.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A process, with all that it has printed so far. */
final class Run {
  private static final long PATIENCE_SECONDS = 90;

  private final Process process;
  private final String command;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final List<Thread> readers;

  Run(ProcessBuilder builder) {
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    command = String.join(" ", builder.command());
    readers =
        List.of(collect(process.getInputStream(), out), collect(process.getErrorStream(), err));
  }

  /** Polls until a condition holds, and fails if it never does. */
  static void await(Object what, BooleanSupplier condition) {
    long startNanos = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - startNanos > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
        throw new AssertionError("still waiting for " + what);
      }
      try {
        Thread.sleep(25);
      } catch (InterruptedException e) {
        throw new AssertionError("interrupted while waiting for " + what, e);
      }
    }
  }

  /** Parses the whole lines of some JSON Lines. */
  static List<JsonNode> parse(String lines) {
    String whole = lines.substring(0, lines.lastIndexOf('\n') + 1);
    return whole.lines().map(JsonMapper.shared()::readTree).toList();
  }

  /** Returns one field of each row, as an integer. */
  static List<Integer> numbers(String lines, String field) {
    return parse(lines).stream().map(row -> row.get(field).intValue()).toList();
  }

  String out() {
    return out.toString(UTF_8);
  }

  String err() {
    return err.toString(UTF_8);
  }

  List<JsonNode> rows() {
    return parse(out());
  }

  /** Writes to its standard input, which stays open. */
  Run type(String text) {
    try {
      process.getOutputStream().write(text.getBytes(UTF_8));
      process.getOutputStream().flush();
      return this;
    } catch (IOException e) {
      throw new AssertionError(this + " stopped reading", e);
    }
  }

  /** Waits for something that must happen while it still runs. */
  Run until(BooleanSupplier condition) {
    await(this, () -> condition.getAsBoolean() || !process.isAlive());
    assertThat(process.isAlive()).as("%s is running", this).isTrue();
    return this;
  }

  Run untilSaid(String words) {
    return until(() -> err().contains(words) || out().contains(words));
  }

  /** Waits until its log or its output has a match for a pattern, and returns the first group. */
  String said(String pattern) {
    Pattern wanted = Pattern.compile(pattern);
    until(() -> wanted.matcher(err() + out()).find());
    return wanted.matcher(err() + out()).results().findFirst().orElseThrow().group(1);
  }

  Run untilRows(int count) {
    return until(() -> out().chars().filter(c -> c == '\n').count() >= count);
  }

  /** Ends its input, and expects it to exit with a code, and without a stack trace. */
  Run exits(int code) {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    awaitEnd();
    assertThat(process.exitValue()).as("exit code of %s", this).isEqualTo(code);
    assertThat(err()).doesNotContain("\tat ", "Exception", "WARNING:");
    return this;
  }

  /** Sends it SIGTERM. */
  Run terminate() {
    process.toHandle().destroy();
    return this;
  }

  /** Sends it a signal by name, such as STOP. */
  Run signal(String name) {
    new Run(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid())).exits(0);
    return this;
  }

  long pid() {
    return process.pid();
  }

  /** Waits for its end, and returns whether it succeeded. */
  boolean succeeds() {
    awaitEnd();
    return process.exitValue() == 0;
  }

  /** Sends SIGKILL to it and to all that it started. */
  void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    awaitEnd();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  @Override
  public String toString() {
    return "[" + command + "], which said [" + err() + "]";
  }

  private void awaitEnd() {
    await(this, () -> !process.isAlive() && readers.stream().noneMatch(Thread::isAlive));
  }

  private static Thread collect(InputStream from, ByteArrayOutputStream to) {
    Thread reader =
        new Thread(
            () -> {
              try (from) {
                from.transferTo(to);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    reader.setDaemon(true);
    reader.start();
    return reader;
  }
}
