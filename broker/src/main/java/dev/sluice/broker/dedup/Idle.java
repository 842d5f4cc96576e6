package dev.sluice.broker.dedup;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds state that is dear to rebuild, in case its user comes back soon. Used on the loop. */
final class Idle<K, V> {
  private static final Duration LINGER = Duration.ofMinutes(15);

  /** For this long, its user may only be between two questions. */
  private static final Duration PAUSE = Duration.ofSeconds(10);

  private record Held<V>(V value, long sinceNanos) {}

  private final Context context;
  private final Consumer<V> close;
  private final Map<K, Held<V>> oldestFirst = new LinkedHashMap<>();
  private final Chore expire;

  Idle(Context context, Consumer<V> close) {
    this.context = context;
    this.close = close;
    this.expire = new Chore(context.loop(), this::expire);
  }

  void put(K key, V value) {
    V replaced = take(key);
    if (replaced != null) {
      close.accept(replaced);
    }
    oldestFirst.put(key, new Held<>(value, context.loop().nanos()));
    expire.after(LINGER);
  }

  @Nullable V take(K key) {
    Held<V> held = oldestFirst.remove(key);
    return held == null ? null : held.value;
  }

  /** Closes the oldest, to leave at most so many; and, if memory is scarce, all that are unused. */
  void trim(int most, boolean scarce) {
    closeWhile(held -> oldestFirst.size() > most || (scarce && hasWaited(held, PAUSE)));
  }

  Stream<V> values() {
    return oldestFirst.values().stream().map(Held::value);
  }

  private void expire() {
    closeWhile(held -> hasWaited(held, LINGER));
    oldestFirst.values().stream()
        .findFirst()
        .ifPresent(held -> expire.after(LINGER.minus(context.since(held.sinceNanos))));
  }

  private boolean hasWaited(Held<V> held, Duration time) {
    return context.since(held.sinceNanos).compareTo(time) >= 0;
  }

  private void closeWhile(Predicate<Held<V>> due) {
    for (Iterator<Held<V>> all = oldestFirst.values().iterator(); all.hasNext(); ) {
      Held<V> held = all.next();
      if (!due.test(held)) {
        return;
      }
      all.remove();
      close.accept(held.value);
    }
  }
}
