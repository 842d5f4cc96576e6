package dev.sluice.broker.http.publish;

import dev.sluice.broker.http.server.HttpLimits;
import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;

/** Bounds the readings that have been parsed and wait for the disk. Thread-safe. */
final class Unstored {
  private final int heldBytes;
  private final int limitBytes;
  private final Semaphore freeBytes;

  Unstored(HttpLimits limits) {
    heldBytes = limits.heldBytes();
    limitBytes = 2 * heldBytes;
    freeBytes = new Semaphore(limitBytes, true);
  }

  /** Returns what a parser may gather before it must hand any over. */
  int heldBytes() {
    return heldBytes;
  }

  /** Waits its turn until there is room for so many bytes, and returns how to give that back. */
  Runnable await(long bytes) throws InterruptedIOException {
    int taken = (int) Math.min(bytes, limitBytes);
    try {
      freeBytes.acquire(taken);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for the disk");
    }
    return () -> freeBytes.release(taken);
  }
}
