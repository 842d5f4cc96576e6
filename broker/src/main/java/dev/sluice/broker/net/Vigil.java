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
 */
public final class Vigil {
  static final long SHORT_INTERVAL_NANOS = 200_000;

  private final LongSupplier nanos;
  private long idleSinceNanos;
  private boolean brisk;

  Vigil(LongSupplier nanos) {
    this.nanos = nanos;
    idleSinceNanos = nanos.getAsLong();
  }

  /** Returns a queue for one thread's tasks, whose {@code take} keeps a vigil before it sleeps. */
  public static BlockingQueue<Runnable> queue() {
    Vigil vigil = new Vigil(System::nanoTime);
    return new LinkedBlockingQueue<>() {
      @Override
      public Runnable take() throws InterruptedException {
        vigil.onIdle();
        while (isEmpty() && vigil.goesOn()) {
          giveWay();
        }
        Runnable task = super.take();
        vigil.onWork();
        return task;
      }
    };
  }

  /** Comes between two polls. */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the scheduler here.
  static void giveWay() {
    Thread.yield();
  }

  /** Work has come. */
  void onWork() {
    brisk = isShortSinceIdle();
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
