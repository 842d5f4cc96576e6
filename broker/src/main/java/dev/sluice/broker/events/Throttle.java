package dev.sluice.broker.events;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Loop;
import dev.sluice.readings.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a flapping link from filling the disk. Each topic and subject has a bucket of tokens. With
 * none left, only its latest event is held, and passed on with the next token. So the last event
 * about a subject always comes to tell its present state.
 */
final class Throttle {
  static final int BURST = 20;
  static final Duration REFILL_INTERVAL = Duration.ofMinutes(5);

  /** Past this many buckets in use, a topic's further subjects share one. */
  static final int MAX_BUCKETS = 1024;

  /** Takes the events that get through. */
  interface Outlet {
    /**
     * Takes an event that stands for {@code skipped} earlier ones too. {@code heldSince} is null
     * unless it had to wait.
     */
    void accept(Event event, long skipped, @Nullable Instant heldSince);
  }

  private record Key(String topic, @Nullable String subject) {}

  private record Held(Event event, long skipped, Instant since) {}

  private static final class Bucket {
    int tokens = BURST;
    @Nullable Held held;
  }

  private final Loop loop;
  private final Outlet outlet;
  private final Map<Key, Bucket> buckets = new LinkedHashMap<>();
  private final Chore refill;

  Throttle(Context context, Outlet outlet) {
    this.loop = context.loop();
    this.outlet = outlet;
    this.refill = new Chore(loop, this::refill);
  }

  void offer(Event event) {
    Key key = new Key(event.kind().topic(), event.subject());
    if (buckets.size() >= MAX_BUCKETS && !buckets.containsKey(key)) {
      key = new Key(key.topic, null);
    }
    Bucket bucket = buckets.computeIfAbsent(key, absent -> new Bucket());
    if (bucket.tokens > 0) {
      bucket.tokens--;
      outlet.accept(event, 0, null);
    } else {
      long skipped = bucket.held == null ? 0 : bucket.held.skipped + 1;
      bucket.held = new Held(event, skipped, Values.instant(loop.wallNanos()));
    }
    refill.after(REFILL_INTERVAL);
  }

  private void refill() {
    for (Bucket bucket : buckets.values()) {
      Held held = bucket.held;
      if (held == null) {
        bucket.tokens++;
      } else {
        bucket.held = null;
        outlet.accept(held.event, held.skipped, held.since);
      }
    }
    buckets.values().removeIf(bucket -> bucket.tokens == BURST);
    if (!buckets.isEmpty()) {
      refill.after(REFILL_INTERVAL);
    }
  }
}
