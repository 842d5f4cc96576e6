package dev.sluice.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** A limit on the time that one or more waits may take together. */
record Deadline(long startNanos, long limitNanos) {
  static Deadline in(Duration limit) {
    return new Deadline(System.nanoTime(), NANOSECONDS.convert(limit));
  }

  Deadline atMost(Duration limit) {
    return new Deadline(startNanos, Math.min(limitNanos, limit.toNanos()));
  }

  long leftNanos() {
    return limitNanos - (System.nanoTime() - startNanos);
  }

  /** Waits until a future is done, the time is up, or an interrupt comes, whose flag stays set. */
  void await(CompletableFuture<?> future) {
    try {
      future.get(leftNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (TimeoutException | ExecutionException e) {
      // The caller sees either from the future.
    }
  }
}
