package dev.sluice.broker.net;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.LongSupplier;

/**
 * Decides whether a thread that has run out of work stays awake for more. That thread owns it.
 *
 * <p>Waking a thread on an idle core takes longer than serving a reading. So while its work comes
 * at short intervals a thread polls, and yields its core to any other that wants it. After one
 * longer interval it sleeps again, so sparse traffic costs nothing.
 *
 * <p>On a busy machine a thread that has yielded waits out whole time slices, where a sleeper would
 * have been woken at once. So a long wait suspends the vigil for many times its length.
 */
public final class Vigil {
  static final long SHORT_INTERVAL_NANOS = 200_000;
  static final long LONG_WAIT_NANOS = 1_000_000;
  static final int SUSPENSION_PER_WAIT = 25;

  private final LongSupplier nanos;
  private long idleSinceNanos;
  private long suspendedUntilNanos;
  private boolean brisk;

  Vigil(LongSupplier nanos) {
    this.nanos = nanos;
    idleSinceNanos = nanos.getAsLong();
    suspendedUntilNanos = idleSinceNanos;
  }

  /** Returns a queue for one thread's tasks, whose {@code take} keeps a vigil before it sleeps. */
  public static BlockingQueue<Runnable> queue() {
    Vigil vigil = new Vigil(System::nanoTime);
    return new LinkedBlockingQueue<>() {
      @Override
      public Runnable take() throws InterruptedException {
        vigil.onIdle();
        while (isEmpty() && vigil.goesOn()) {
          vigil.giveWay();
        }
        Runnable task = super.take();
        vigil.onWork();
        return task;
      }
    };
  }

  /** Comes between two polls. */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the scheduler here.
  void giveWay() {
    long start = nanos.getAsLong();
    Thread.yield();
    onWaited(nanos.getAsLong() - start);
  }

  void onWaited(long waitNanos) {
    if (waitNanos >= LONG_WAIT_NANOS) {
      suspendedUntilNanos = nanos.getAsLong() + SUSPENSION_PER_WAIT * waitNanos;
    }
  }

  /** Work has come. */
  void onWork() {
    brisk = isShortSinceIdle() && nanos.getAsLong() - suspendedUntilNanos >= 0;
  }

  /** The work is done. */
  void onIdle() {
    idleSinceNanos = nanos.getAsLong();
  }

  /** Returns whether to poll once more, rather than sleep. */
  boolean goesOn() {
    return brisk && isShortSinceIdle();
  }

  private boolean isShortSinceIdle() {
    return nanos.getAsLong() - idleSinceNanos < SHORT_INTERVAL_NANOS;
  }
}
