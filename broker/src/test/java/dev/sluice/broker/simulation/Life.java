package dev.sluice.broker.simulation;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** One run of one process. When it is killed, none of its tasks runs and its sockets close. */
final class Life implements Loop {
  static final long START_NANOS =
      TimeUnit.SECONDS.toNanos(Instant.parse("2030-01-01T00:00:00Z").getEpochSecond());

  final List<Socket> sockets = new ArrayList<>();

  /** What it shows to the other end of each connection, if anything. */
  Identity.Broker certificate;

  /** Who it is, if it is a client of a broker that has a certificate. */
  Principal principal = Principal.UNRESTRICTED;

  private final Timeline timeline;
  private long clockErrorNanos;
  private boolean alive = true;

  Life(Timeline timeline, long clockErrorNanos) {
    this.timeline = timeline;
    this.clockErrorNanos = clockErrorNanos;
  }

  boolean isAlive() {
    return alive;
  }

  /** Ends the process. Without {@code goodbye}, as in a power cut, the other ends are not told. */
  void kill(boolean goodbye) {
    alive = false;
    List.copyOf(sockets).forEach(socket -> socket.abandon(goodbye));
  }

  void setClockError(long nanos) {
    clockErrorNanos = nanos;
  }

  /** Returns a pool whose tasks take up to a time, and so finish in any order. */
  Executor pool(Duration longest) {
    return task -> after(timeline.anyNanosUpTo(longest), task);
  }

  /** Returns one thread whose tasks each take up to a time. */
  Executor thread(Duration longest) {
    long[] busyUntil = {0};
    return task -> {
      busyUntil[0] = Math.max(busyUntil[0], timeline.nanos()) + timeline.anyNanosUpTo(longest);
      after(busyUntil[0] - timeline.nanos(), task);
    };
  }

  void after(long delayNanos, Runnable task) {
    timeline.after(
        delayNanos,
        () -> {
          if (alive) {
            task.run();
          }
        });
  }

  @Override
  public long nanos() {
    return timeline.nanos();
  }

  @Override
  public long wallNanos() {
    return START_NANOS + timeline.nanos() + clockErrorNanos;
  }

  @Override
  public void execute(Runnable task) {
    after(0, task);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    after(delay.toNanos(), task);
  }
}
