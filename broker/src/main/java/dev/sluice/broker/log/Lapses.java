package dev.sluice.broker.log;

import dev.sluice.broker.log.Store.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes the sequence numbers of publishers whose time is up. It works only as new ones are added,
 * and removes more than that, so they cannot pile up and an idle log is not written to. Used by the
 * writer's thread.
 */
final class Lapses {
  private static final int SPARE_REMOVALS = 256;

  /** A publisher that is to be forgotten at a time, by the arrival clock. */
  record Lapse(long dueNanos, long publisher) {}

  private final Store store;

  /** No stored lapse is due before this, so a scan need not wade through removed keys. */
  private long earliestNanos;

  Lapses(Store store) {
    this.store = store;
  }

  /**
   * Takes note of lapses that have been stored, and returns the publishers that it has removed. The
   * removal is not synced: if a crash undoes it, it is done again.
   */
  List<Long> sweep(List<Lapse> added, long nowNanos) throws IOException {
    added.forEach(lapse -> earliestNanos = Math.min(earliestNanos, lapse.dueNanos()));
    if (nowNanos < earliestNanos) {
      return List.of();
    }
    int most = added.size() + SPARE_REMOVALS;
    List<Long> removed = new ArrayList<>();
    List<Change> changes = new ArrayList<>();
    long next = Long.MAX_VALUE;
    for (Lapse lapse : Layout.readLapses(store, earliestNanos, most + 1)) {
      if (lapse.dueNanos() > nowNanos || removed.size() == most) {
        next = lapse.dueNanos();
        break;
      }
      removed.add(lapse.publisher());
      changes.add(Layout.sequence(lapse.publisher(), 0));
      changes.add(new Change(Layout.lapse(lapse).key(), null));
    }
    if (!changes.isEmpty()) {
      store.write(changes);
    }
    earliestNanos = next;
    return removed;
  }
}
