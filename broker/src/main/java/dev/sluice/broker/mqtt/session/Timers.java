package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Timers that can be cancelled. The loop's cannot, and would keep each closed connection in memory
 * for its keep-alive, and each resumed session until it would have expired.
 */
final class Timers {
  /** The loop is never asked to wait longer, so that what it holds for us stays small. */
  private static final long MAX_WAIT_NANOS = Duration.ofMinutes(1).toNanos();

  /** A task, due so long after these timers were made. */
  record Timer(long dueNanos, long serial, Runnable task) {}

  private final Loop loop;
  private final long startNanos;
  private final NavigableSet<Timer> timers =
      new TreeSet<>(Comparator.comparingLong(Timer::dueNanos).thenComparingLong(Timer::serial));
  private long serial;
  private long wakeNanos = Long.MAX_VALUE;

  Timers(Loop loop) {
    this.loop = loop;
    this.startNanos = loop.nanos();
  }

  Timer after(long delayNanos, Runnable task) {
    Timer timer = new Timer(now() + delayNanos, serial++, task);
    timers.add(timer);
    arm();
    return timer;
  }

  void cancel(@Nullable Timer timer) {
    if (timer != null) {
      timers.remove(timer);
    }
  }

  /** Cancels them all. */
  void stop() {
    timers.clear();
  }

  private long now() {
    return loop.nanos() - startNanos;
  }

  private void arm() {
    if (!timers.isEmpty() && timers.first().dueNanos() < wakeNanos) {
      long now = now();
      long at = Math.min(timers.first().dueNanos(), now + MAX_WAIT_NANOS);
      wakeNanos = at;
      loop.schedule(Duration.ofNanos(Math.max(0, at - now)), () -> fire(at));
    }
  }

  private void fire(long at) {
    try {
      while (!timers.isEmpty() && timers.first().dueNanos() <= now()) {
        Timer due = timers.first();
        timers.remove(due);
        due.task().run();
      }
    } finally {
      wakeNanos = wakeNanos == at ? Long.MAX_VALUE : wakeNanos;
      arm();
    }
  }
}
