package dev.sluice.broker.log;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the records under the floors, behind the writer's back. Nothing waits for it: no read
 * looks under a floor, and what a crash leaves there goes at the next start.
 *
 * <p>One sweep runs at a time, and the next takes all that has come due meanwhile. So a slow disk
 * makes sweeps larger, but builds no queue of them and leaves the other threads to the readers.
 */
final class Sweeper {
  private static final Logger LOGGER = LoggerFactory.getLogger(Sweeper.class);

  /** Giving space back rewrites some files, so it waits until there is this much. */
  private static final long WORTH_RECLAIMING_BYTES = 4 << 20;

  private final Store store;
  private final Executor loop;
  private final Executor threads;

  // The loop's own.
  private final Map<Long, Due> waiting = new LinkedHashMap<>();
  private long unreclaimedBytes;
  private boolean sweeping;

  /**
   * An origin with its latest floor, and the bytes that have come under it since its last sweep.
   */
  private record Due(Origin origin, long bytes) {}

  Sweeper(Store store, Executor loop, Executor threads) {
    this.store = store;
    this.loop = loop;
    this.threads = threads;
  }

  /** Sweeps an origin whose floor has risen by so many bytes. Called on the loop. */
  void sweep(Origin origin, long bytes) {
    waiting.merge(
        origin.id(), new Due(origin, bytes), (old, due) -> new Due(origin, old.bytes + due.bytes));
    if (!sweeping) {
      sweepWaiting();
    }
  }

  private void sweepWaiting() {
    sweeping = !waiting.isEmpty();
    if (!sweeping) {
      return;
    }
    List<Due> all = List.copyOf(waiting.values());
    waiting.clear();
    unreclaimedBytes += all.stream().mapToLong(Due::bytes).sum();
    boolean reclaim = unreclaimedBytes >= WORTH_RECLAIMING_BYTES;
    unreclaimedBytes = reclaim ? 0 : unreclaimedBytes;
    threads.execute(
        () -> {
          try {
            all.forEach(due -> remove(due, reclaim));
          } finally {
            loop.execute(this::sweepWaiting);
          }
        });
  }

  private void remove(Due due, boolean reclaim) {
    Origin origin = due.origin;
    byte[] from = Layout.segmentKey(origin.id(), 0);
    byte[] to = Layout.segmentKey(origin.id(), origin.floor().end().head() + 1);
    try {
      if (due.bytes > 0 || holdsAny(from, to)) {
        store.remove(from, to);
      }
      if (reclaim) {
        store.reclaim(from, to);
      }
    } catch (IOException | Store.Unavailable e) {
      LOGGER.warn(
          "Old readings of '{}' stay stored for now: {}. Check the room on the disk, or that Kafka answers",
          origin.stream(),
          e.getMessage());
    }
  }

  private boolean holdsAny(byte[] from, byte[] to) throws IOException {
    AtomicBoolean any = new AtomicBoolean();
    store.scan(from, to, (key, value) -> any.getAndSet(true));
    return any.get();
  }
}
