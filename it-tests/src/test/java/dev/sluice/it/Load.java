package dev.sluice.it;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A {@code pub} that is fed readings which count up from 0, without a pause, until it is told. */
final class Load {
  private static final int READINGS_PER_WRITE = 20;
  private static final long PAUSE_NANOS = 5_000_000;

  private final Run publisher;
  private final CompletableFuture<Integer> fed;
  private volatile boolean enough;

  Load(Site site, String stream) {
    publisher = site.sluice("pub", stream, "--format", "json");
    fed = CompletableFuture.supplyAsync(this::feed, task -> new Thread(task).start());
  }

  /**
   * Ends the input, waits until all of it is acknowledged, and returns how many readings it had.
   */
  int finish() {
    enough = true;
    int count = fed.join();
    publisher.exits(0);
    return count;
  }

  private int feed() {
    int count = 0;
    for (; !enough; count += READINGS_PER_WRITE) {
      publisher.type(Site.counting(count, count + READINGS_PER_WRITE));
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return count;
  }
}
