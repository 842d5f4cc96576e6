package dev.sluice.broker.log;

import dev.sluice.broker.log.Store.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What a log is when it opens: the store's origins, borne out or corrected by the witness, each in
 * a new epoch. Where the store ends before the witness, the positions between stay taken, so that
 * whoever reads them is told that they are gone.
 */
final class Recovery {
  final long brokerId;
  final boolean isNew;
  final List<Origin> origins = new ArrayList<>();
  final List<Log.Loss> losses = new ArrayList<>();

  /** What must be durable before any new reading is. */
  final List<Change> changes = new ArrayList<>();

  Recovery(Disk disk, RandomGenerator random) throws IOException {
    Store store = disk.store();
    long storedId = Layout.readBrokerId(store);
    Witness.Account account = Witness.read(disk.witness());
    long knownId = storedId != 0 ? storedId : account.brokerId();
    isNew = knownId == 0;
    brokerId = isNew ? LogWriter.newId(random) : knownId;
    changes.add(Layout.brokerId(brokerId));

    Map<Long, Origin> found = new LinkedHashMap<>();
    Layout.readOrigins(store).forEach(origin -> found.put(origin.id(), origin));
    if (account.brokerId() == brokerId) {
      account.origins().forEach((id, witnessed) -> found.put(id, settle(found.get(id), witnessed)));
    }
    for (Origin each : found.values()) {
      Origin origin = each.inNewEpoch(LogWriter.newId(random));
      origins.add(origin);
      changes.add(Layout.origin(origin));
      changes.add(Layout.tip(origin));
      // After damage, records may lie past the head that is known. New ones must not mix with them.
      store.scan(
          Layout.segmentKey(origin.id(), origin.tip().head() + 1),
          Layout.segmentKey(origin.id(), Long.MAX_VALUE),
          (key, value) -> changes.add(new Change(key, null)));
    }
  }

  private Origin settle(@Nullable Origin stored, Origin witnessed) {
    long storedHead = stored == null ? 0 : stored.tip().head();
    if (stored != null && storedHead >= witnessed.tip().head()) {
      boolean trimIsLost = stored.floor().end().head() < witnessed.floor().end().head();
      return trimIsLost ? stored.above(witnessed.floor()) : stored;
    }
    long from = Math.max(storedHead, witnessed.floor().end().head());
    if (from < witnessed.tip().head()) {
      losses.add(
          new Log.Loss(witnessed.stream(), from, witnessed.tip().head(), "the log is damaged"));
    }
    return witnessed;
  }
}
