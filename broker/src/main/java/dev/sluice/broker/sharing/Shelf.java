package dev.sluice.broker.sharing;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Bounds the memory of all the slices at a broker: those cached, and those held. */
final class Shelf {
  /** How long a slice stays cached if there is room. */
  static final Duration LIFETIME = Duration.ofSeconds(30);

  private final Context context;
  private final Cache<Slice, Feed> recent;
  private final Policy.FixedExpiration<Slice, Feed> byAge;
  private final Chore expire;
  private long cachedBytes;

  /** The feeds that hold slices, the one that has been stuck the longest first. */
  private final Set<Feed> holding = new LinkedHashSet<>();

  private final Chore shed;
  private long heldBytes;

  Shelf(Context context) {
    this.context = context;
    this.recent =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .ticker(context.loop()::nanos)
            .expireAfterWrite(LIFETIME)
            .removalListener(this::onRemoval)
            .build();
    this.byAge = recent.policy().expireAfterWrite().orElseThrow();
    this.expire = new Chore(context.loop(), this::expire);
    this.shed = new Chore(context.loop(), this::shed);
  }

  // Evicts by age. Caffeine's own policy would keep old slices and turn new ones away, since each
  // is read about once, and it is the newest that a lagging reader wants.
  void cache(Feed feed, Slice slice) {
    cachedBytes += slice.weight();
    recent.put(slice, feed);
    while (cachedBytes > context.limits().cacheBytes()) {
      List<Slice> oldest = byAge.oldest(all -> all.limit(1).map(e -> e.getKey()).toList());
      oldest.forEach(this::evict);
      context.count(Counter.CACHE_EVICTIONS, oldest.size());
    }
    expire.after(LIFETIME);
  }

  void evict(Slice slice) {
    recent.invalidate(slice);
  }

  void onHeld(Feed feed, long bytes) {
    heldBytes += bytes;
    holding.add(feed);
    if (heldBytes > context.limits().heldBytes()) {
      // Not at once: readers that are keeping up release theirs within a turn.
      shed.after(Duration.ofMillis(10));
    }
  }

  void onReleased(Feed feed, long bytes) {
    heldBytes -= bytes;
    holding.remove(feed);
    if (feed.heldBytes() > 0) {
      holding.add(feed);
    }
  }

  private void onRemoval(@Nullable Slice slice, @Nullable Feed feed, RemovalCause cause) {
    if (slice != null && feed != null) {
      cachedBytes -= slice.weight();
      feed.forget(slice);
      if (!feed.seats.isEmpty()) {
        feed.relay.wake();
      }
    }
  }

  private void expire() {
    recent.cleanUp();
    if (cachedBytes > 0) {
      expire.after(LIFETIME);
    }
  }

  private void shed() {
    for (Feed feed : List.copyOf(holding)) {
      if (heldBytes > context.limits().heldBytes() && feed.waitsForReaders() && !feed.isClosed()) {
        context.count(Counter.STALLED_FLOWS_CLOSED);
        feed.relay.seating().disband(feed);
      }
    }
  }
}
