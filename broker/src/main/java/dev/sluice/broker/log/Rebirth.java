package dev.sluice.broker.log;

import dev.sluice.broker.log.Store.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Makes a copy of a broker's log a log of its own, with new ids for itself and its origins. */
public final class Rebirth {
  private Rebirth() {}

  /**
   * Keeps the readings that arrived from a time on; the earlier ones are the original's. Returns
   * how many it kept. The log must not be open. A crash leaves it as it was, or reborn.
   */
  public static long of(Disk disk, long copiedNanos, RandomGenerator random) throws IOException {
    Store store = disk.store();
    LogReader reader = new LogReader(store);
    List<Origin> inherited = new Recovery(disk, random).origins;
    List<Change> changes = new ArrayList<>(List.of(Layout.brokerId(LogWriter.newId(random))));
    long kept = 0;
    for (Origin old : inherited) {
      long start = reader.seek(old, tip -> tip.arrivalNanos() >= copiedNanos);
      Origin cut = reader.trimmed(old, start, Log.Cause.DROP);
      changes.addAll(Layout.removal(old));
      if (start < old.tip().head()) {
        Origin own =
            new Origin(
                LogWriter.newId(random), old.stream(), old.lineage(), cut.tip(), cut.floor());
        copy(store, old.id(), own);
        changes.addAll(List.of(Layout.origin(own), Layout.tip(own)));
        kept += own.tip().head() - own.floor().end().head();
      }
    }
    store.write(changes);
    store.sync();
    for (Origin old : inherited) {
      byte[] from = Layout.segmentKey(old.id(), 0);
      byte[] to = Layout.segmentKey(old.id(), Long.MAX_VALUE);
      store.remove(from, to);
      store.reclaim(from, to);
    }
    store.sync();
    disk.witness().replace(new byte[0]);
    return kept;
  }

  private static void copy(Store store, long oldId, Origin own) throws IOException {
    store.scan(
        Layout.segmentKey(oldId, own.floor().end().head() + 1),
        Layout.segmentKey(oldId, own.tip().head() + 1),
        (key, value) -> {
          store.write(
              List.of(new Change(Layout.segmentKey(own.id(), Layout.segmentEnd(key)), value)));
          return true;
        });
  }
}
