package dev.sluice.broker.dedup.kept;

import dev.sluice.broker.dedup.filter.Span;
import dev.sluice.broker.dedup.kept.Memory.Sighting;
import dev.sluice.broker.log.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Every kept reading's key, time and tag, on disk. Time is cut into buckets a nanosecond longer
 * than the span, so a key has at most one entry in each, and a search is three lookups at most.
 */
final class StoredKeys {
  private static final byte PREFIX = 'k';
  private static final int ENTRY_OVERHEAD_BYTES = 150;
  private static final int MAX_UNWRITTEN_BYTES = 64 << 10;
  private static final int SWEEP_ENTRIES = 4096;

  private final Span span;
  private final Store store;

  // Entries wait here to be written many at a time.
  private final Map<byte[], byte[]> unwritten = new TreeMap<>(Arrays::compareUnsigned);
  private long unwrittenBytes;
  private long entries;
  private long sweepAtEntries = SWEEP_ENTRIES;
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;

  StoredKeys(Span span, Store store) {
    this.span = span;
    this.store = store;
  }

  /** Returns whether no entry, of any key, is later than a time. */
  boolean endsBy(long timeNanos) {
    return latest <= timeNanos;
  }

  /** Returns an entry of a key within the span of a time, or null. */
  @Nullable Sighting near(byte[] key, long timeNanos) throws IOException {
    long from = Math.max(earliest, span.before(timeNanos));
    long to = Math.min(latest, span.after(timeNanos));
    for (long back = 0; from <= to && back <= bucket(to) - bucket(from); back++) {
      byte[] place = place(key, bucket(to) - back);
      byte[] entry = unwritten.get(place);
      entry = entry == null ? store.get(place) : entry;
      if (entry != null) {
        Sighting found = read(entry);
        if (span.joins(timeNanos, found.timeNanos())) {
          return found;
        }
      }
    }
    return null;
  }

  void add(byte[] key, Sighting sighting) throws IOException {
    long time = sighting.timeNanos();
    earliest = Math.min(earliest, time);
    latest = Math.max(latest, time);
    unwritten.put(
        place(key, bucket(time)),
        ByteBuffer.allocate(2 * Long.BYTES).putLong(time).putLong(sighting.tag()).array());
    entries++;
    unwrittenBytes += ENTRY_OVERHEAD_BYTES + key.length;
    if (unwrittenBytes >= MAX_UNWRITTEN_BYTES) {
      write();
    }
  }

  /** Removes the entries that pass a test, if they have doubled since the last sweep. */
  boolean sweepIfDue(Predicate<Sighting> gone) throws IOException {
    if (entries < sweepAtEntries) {
      return false;
    }
    write();
    List<Store.Change> removals = new ArrayList<>();
    byte[] from = {PREFIX};
    do {
      removals.clear();
      store.scan(
          from,
          new byte[] {PREFIX + 1},
          (place, entry) -> {
            if (gone.test(read(entry))) {
              removals.add(new Store.Change(place, null));
            }
            return removals.size() < SWEEP_ENTRIES;
          });
      store.write(removals);
      entries -= removals.size();
      from = removals.isEmpty() ? from : removals.get(removals.size() - 1).key();
    } while (removals.size() == SWEEP_ENTRIES);
    sweepAtEntries = 2 * entries + SWEEP_ENTRIES;
    return true;
  }

  private static Sighting read(byte[] entry) {
    ByteBuffer fields = ByteBuffer.wrap(entry);
    return new Sighting(fields.getLong(), fields.getLong(), false);
  }

  private void write() throws IOException {
    List<Store.Change> changes = new ArrayList<>(unwritten.size());
    unwritten.forEach((place, entry) -> changes.add(new Store.Change(place, entry)));
    store.write(changes);
    unwritten.clear();
    unwrittenBytes = 0;
  }

  private long bucket(long timeNanos) {
    return Math.floorDiv(timeNanos, span.nanos() + 1);
  }

  /** The bucket leads, so that as time goes on the store need not merge new entries with old. */
  private static byte[] place(byte[] key, long bucket) {
    return ByteBuffer.allocate(1 + Long.BYTES + key.length)
        .put(PREFIX)
        .putLong(bucket)
        .put(key)
        .array();
  }
}
