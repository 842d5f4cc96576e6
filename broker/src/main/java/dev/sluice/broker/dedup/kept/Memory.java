package dev.sluice.broker.dedup.kept;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.broker.dedup.filter.Allowance;
import dev.sluice.broker.dedup.filter.Span;
import dev.sluice.broker.log.Store;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The heap that all of a broker's DEDUP queries share: filters, and a cache of recent keys. */
public final class Memory {
  private static final long MAX_CACHE_BYTES = 16 << 20;
  private static final int CACHE_ENTRY_BYTES = 170;

  final Allowance allowance;
  final Cache<OwnedKey, Sighting> recent;
  private final AtomicLong lastOwner = new AtomicLong();

  /** A key of one set. */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content, below.
  record OwnedKey(long owner, long hash, byte[] bytes) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof OwnedKey key && owner == key.owner && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
      return Long.hashCode(hash + owner);
    }
  }

  /** A kept reading, and whether its key is known to have none with a later time. */
  record Sighting(long timeNanos, long tag, boolean isLatest) {}

  /** Shares out so many bytes. */
  public Memory(long bytes) {
    long cacheBytes = Math.min(MAX_CACHE_BYTES, bytes / 8);
    this.allowance = new Allowance(bytes - cacheBytes);
    this.recent =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(cacheBytes)
            .<OwnedKey, Sighting>weigher((key, sighting) -> CACHE_ENTRY_BYTES + key.bytes.length)
            .build();
  }

  /** Returns an empty set, which is exact if the error rate is zero. The store is its alone. */
  public KeptKeys newSet(long spanNanos, double errorRate, Store store) {
    Span span = new Span(spanNanos);
    return errorRate == 0
        ? new ExactKeys(span, this, store)
        : new ApproximateKeys(span, errorRate, this, store);
  }

  /** Returns whether sets that nobody is using should make way. */
  public boolean isScarce() {
    return allowance.isScarce();
  }

  /** Returns what the filters have drawn. */
  public long filterBytes() {
    return allowance.takenBytes();
  }

  long newOwner() {
    return lastOwner.incrementAndGet();
  }
}
