package dev.sluice.broker.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.broker.edge.Loop;
import dev.sluice.readings.Values;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The core's loop, which shares its thread with the first sockets.
 *
 * <p>Tasks run in turns. A turn ends when none is left or after a millisecond; then whatever the
 * tasks sent is flushed together, and sockets and timers are served. Netty's own queue would let a
 * task that keeps queueing itself, as a replay does, hold them off for a second. While a {@link
 * Vigil} goes on, empty turns keep the thread polling its sockets.
 */
final class CoreLoop implements Loop {
  private static final Logger LOG = LoggerFactory.getLogger(CoreLoop.class);
  private static final long TURN_NANOS = 1_000_000;

  private final EventLoop thread;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> earlyFlushes = new ArrayDeque<>();
  private final Queue<Runnable> flushes = new ArrayDeque<>();
  private final AtomicBoolean turnIsDue = new AtomicBoolean();
  private final Runnable turn = this::turn;
  private final Vigil vigil = new Vigil(System::nanoTime);

  CoreLoop(EventLoop thread) {
    this.thread = thread;
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public long wallNanos() {
    return Values.epochNanos(Instant.now());
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    askForTurn();
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    after(thread, delay, () -> execute(task));
  }

  EventLoop thread() {
    return thread;
  }

  boolean isCurrent() {
    return thread.inEventLoop();
  }

  /** Runs a task at the end of this turn. Called on the loop. */
  void afterTurn(Runnable flush) {
    flushes.add(flush);
    askForTurn();
  }

  /** Runs a task at the end of this turn, before those of {@link #afterTurn}. */
  void firstAfterTurn(Runnable flush) {
    earlyFlushes.add(flush);
    askForTurn();
  }

  /** Runs a task on one of Netty's threads, unless that has stopped. */
  static void on(EventLoop thread, Runnable task) {
    try {
      thread.execute(task);
    } catch (RejectedExecutionException e) {
      LOG.debug("a task came after the network was closed", e);
    }
  }

  /** Runs a task on one of Netty's threads after a delay, unless that has stopped. */
  @SuppressWarnings("FutureReturnValueIgnored") // These tasks throw nothing.
  static void after(EventLoop thread, Duration delay, Runnable task) {
    try {
      thread.schedule(task, NANOSECONDS.convert(delay), NANOSECONDS);
    } catch (RejectedExecutionException e) {
      LOG.debug("a timer came after the network was closed", e);
    }
  }

  private void askForTurn() {
    if (!turnIsDue.get() && !turnIsDue.getAndSet(true)) {
      on(thread, turn);
    }
  }

  private void turn() {
    if (tasks.isEmpty() && earlyFlushes.isEmpty() && flushes.isEmpty()) {
      vigil.giveWay();
    } else {
      vigil.onWork();
      work();
      vigil.onIdle();
    }
    turnIsDue.set(false);
    if ((!tasks.isEmpty() || vigil.goesOn()) && !turnIsDue.getAndSet(true)) {
      // Netty looks at its timers only after it has polled the sockets.
      after(thread, Duration.ZERO, turn);
    }
  }

  private void work() {
    long start = System.nanoTime();
    for (Runnable task; System.nanoTime() - start < TURN_NANOS && (task = tasks.poll()) != null; ) {
      run(task);
    }
    for (Runnable flush;
        (flush = earlyFlushes.isEmpty() ? flushes.poll() : earlyFlushes.poll()) != null; ) {
      run(flush);
    }
  }

  private static void run(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      LOG.error("A task failed, through a fault in Sluice. Please report it", e);
    }
  }
}
