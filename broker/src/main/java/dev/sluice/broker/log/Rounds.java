package dev.sluice.broker.log;

import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what is to be written while the writer is busy, or while the sync interval runs. The
 * writer then takes it all: a lone reading waits for one sync, and under load one serves many.
 */
final class Rounds {
  private final Loop loop;
  private final Executor writerThread;
  private final Consumer<Round> writer;

  // The loop's own.
  private long intervalNanos;
  private long nextStartNanos;
  private @Nullable Round postponed;

  // Filled by the loop and taken by the writer, under the lock. Null while nothing waits.
  private final Object lock = new Object();
  private @Nullable Round waiting;

  Rounds(Loop loop, Executor writerThread, Duration interval, Consumer<Round> writer) {
    this.loop = loop;
    this.writerThread = writerThread;
    this.writer = writer;
    this.intervalNanos = interval.toNanos();
    this.nextStartNanos = loop.nanos();
  }

  /** Adds to the next round. Called on the loop. */
  void add(Consumer<Round> addition) {
    synchronized (lock) {
      if (waiting != null) {
        addition.accept(waiting);
        return;
      }
    }
    Round round = new Round();
    addition.accept(round);
    synchronized (lock) {
      waiting = round;
    }
    postponed = round;
    long earlyNanos = nextStartNanos - loop.nanos();
    if (earlyNanos > 0) {
      loop.schedule(Duration.ofNanos(earlyNanos), this::start);
    } else {
      start();
    }
  }

  /** Waits for the interval no more. Called on the loop. */
  void hurry() {
    intervalNanos = 0;
    nextStartNanos = loop.nanos();
    start();
  }

  private void start() {
    Round round = postponed;
    postponed = null;
    if (round != null) {
      nextStartNanos = loop.nanos() + intervalNanos;
      writerThread.execute(
          () -> {
            synchronized (lock) {
              waiting = null;
            }
            writer.accept(round);
          });
    }
  }
}
