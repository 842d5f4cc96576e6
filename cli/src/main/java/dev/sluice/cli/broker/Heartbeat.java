package dev.sluice.cli.broker;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.sluice.broker.Broker;
import dev.sluice.cli.shell.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * Keeps a file's time in the future for as long as a broker's core answers. So a health check is
 * one comparison in a shell: it starts no JVM, and needs no port, certificate or token. A broker
 * that hangs or is killed need do nothing for the check to fail.
 */
final class Heartbeat implements AutoCloseable {
  private static final long INTERVAL_SECONDS = 2;
  private static final Duration LEASE = Duration.ofSeconds(10);

  private final Path file;
  private final Broker broker;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private Future<?> ping;

  /** Starts to beat. The file is made if need be, and what it holds is left as it is. */
  Heartbeat(Path file, Broker broker) {
    this.file = file;
    this.broker = broker;
    try {
      renew();
    } catch (IOException e) {
      throw CommandFailure.badInput("--heartbeat " + file + ": " + CommandFailure.reason(e));
    }
    ping = broker.ping();
    var unused =
        timer.scheduleWithFixedDelay(
            this::beat, INTERVAL_SECONDS, INTERVAL_SECONDS, TimeUnit.SECONDS);
  }

  private void beat() {
    if (ping.isDone()) {
      ping = broker.ping();
      try {
        renew();
      } catch (IOException e) {
        LoggerFactory.getLogger(Heartbeat.class)
            .warn("Cannot renew {}: {}. Check --heartbeat", file, CommandFailure.reason(e));
      }
    }
  }

  private void renew() throws IOException {
    Files.write(file, new byte[0], CREATE, APPEND);
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().plus(LEASE)));
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
