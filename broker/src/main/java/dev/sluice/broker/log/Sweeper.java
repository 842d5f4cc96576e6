package dev.sluice.broker.log;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the records under the floors, behind the writer's back. Nothing waits for it: no read
 * looks under a floor, and what a crash leaves there goes at the next start.
 */
final class Sweeper {
  private static final Logger LOGGER = LoggerFactory.getLogger(Sweeper.class);

  /** Giving space back rewrites some files, so it waits until there is this much. */
  private static final long WORTH_RECLAIMING_BYTES = 4 << 20;

  private final Store store;
  private final Executor threads;
  private long unreclaimedBytes;

  Sweeper(Store store, Executor threads) {
    this.store = store;
    this.threads = threads;
  }

  /** Sweeps an origin whose floor has risen by so many bytes. Called on the loop. */
  void sweep(Origin origin, long bytes) {
    unreclaimedBytes += bytes;
    boolean reclaim = unreclaimedBytes >= WORTH_RECLAIMING_BYTES;
    unreclaimedBytes = reclaim ? 0 : unreclaimedBytes;
    byte[] from = Layout.segmentKey(origin.id(), 0);
    byte[] to = Layout.segmentKey(origin.id(), origin.floor().end().head() + 1);
    threads.execute(
        () -> {
          try {
            if (bytes > 0 || holdsAny(from, to)) {
              store.remove(from, to);
            }
            if (reclaim) {
              store.reclaim(from, to);
            }
          } catch (IOException e) {
            LOGGER.warn("Old readings of '{}' stay on disk: {}", origin.stream(), e.getMessage());
          }
        });
  }

  private boolean holdsAny(byte[] from, byte[] to) throws IOException {
    AtomicBoolean any = new AtomicBoolean();
    store.scan(from, to, (key, value) -> any.getAndSet(true));
    return any.get();
  }
}
