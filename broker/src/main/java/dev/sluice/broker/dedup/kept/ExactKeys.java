package dev.sluice.broker.dedup.kept;

import dev.sluice.broker.dedup.filter.Span;
import dev.sluice.broker.dedup.kept.Memory.OwnedKey;
import dev.sluice.broker.dedup.kept.Memory.Sighting;
import dev.sluice.broker.log.Store;
import dev.sluice.predicate.key.RowKeys;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongPredicate;

/**
 * Never errs. The filter only proves a key new; its "maybe" is settled by the cache of recent keys
 * or else by the disk, which has every kept reading. So memory decides the speed and not the
 * answer.
 *
 * <p>A key enters the cache only when it comes again. Most never do, and to make room for each
 * would cost more than to write it down.
 */
final class ExactKeys implements KeptKeys {
  /** The filter's counters for this many keys are fetched together, and still fit in cache. */
  private static final int KEYS_AHEAD = 64;

  private final Span span;
  private final Memory memory;
  private final long owner;
  private final LiveKeys live;
  private final StoredKeys stored;
  private long diskChecks;

  ExactKeys(Span span, Memory memory, Store store) {
    this.span = span;
    this.memory = memory;
    this.owner = memory.newOwner();
    this.live = new LiveKeys(span, memory.allowance, store);
    this.stored = new StoredKeys(span, store);
  }

  @Override
  public long offer(RowKeys keys, int index, long timeNanos, long tag) throws IOException {
    if (index % KEYS_AHEAD == 0) {
      long[] hashes = new long[Math.min(KEYS_AHEAD, keys.size() - index)];
      Arrays.setAll(hashes, ahead -> keys.hash(index + ahead));
      live.expect(hashes);
    }
    return offer(keys.copy(index), keys.hash(index), timeNanos, tag);
  }

  long offer(byte[] bytes, long hash, long timeNanos, long tag) throws IOException {
    OwnedKey key = new OwnedKey(owner, hash, bytes);
    if (live.provesNew(hash, timeNanos)) {
      // What the cache knows of the key, if anything, is no longer its latest reading.
      memory.recent.invalidate(key);
      return keep(key, new Sighting(timeNanos, tag, true));
    }
    Sighting cached = memory.recent.getIfPresent(key);
    boolean knowsLatest = cached != null && cached.isLatest();
    if (cached != null && span.joins(timeNanos, cached.timeNanos())) {
      return cached.tag();
    } else if (cached != null && knowsLatest && timeNanos > cached.timeNanos()) {
      return keepAndCache(key, new Sighting(timeNanos, tag, true));
    }
    diskChecks++;
    Sighting found = stored.near(bytes, timeNanos);
    if (found == null) {
      return keepAndCache(key, new Sighting(timeNanos, tag, stored.endsBy(span.after(timeNanos))));
    } else if (!knowsLatest) {
      memory.recent.put(key, found);
    }
    return found.tag();
  }

  private long keep(OwnedKey key, Sighting sighting) throws IOException {
    stored.add(key.bytes(), sighting);
    live.add(key.hash(), sighting.timeNanos());
    return KEPT;
  }

  private long keepAndCache(OwnedKey key, Sighting sighting) throws IOException {
    memory.recent.put(key, sighting);
    return keep(key, sighting);
  }

  @Override
  public boolean forget(LongPredicate tagHasExpired) throws IOException {
    return stored.sweepIfDue(
        entry -> live.hasPassed(entry.timeNanos()) && tagHasExpired.test(entry.tag()));
  }

  @Override
  public long filterBytes() {
    return live.bytes();
  }

  @Override
  public long diskChecks() {
    return diskChecks;
  }

  @Override
  public void close() {
    live.close();
  }
}
