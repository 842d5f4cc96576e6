package dev.sluice.formats.output;

import dev.sluice.readings.Batch;
import java.util.IdentityHashMap;
import java.util.function.Function;

/**
 * What a writer works out once for each batch. Rows of queries that select different fields come in
 * turns, so more than the latest is kept.
 */
final class PerBatch<T> {
  private static final int MAX_BATCHES = 256;

  private final Function<Batch, T> work;
  private final IdentityHashMap<Batch, T> known = new IdentityHashMap<>();

  PerBatch(Function<Batch, T> work) {
    this.work = work;
  }

  T of(Batch batch) {
    T result = known.get(batch);
    if (result == null) {
      if (known.size() == MAX_BATCHES) {
        known.clear();
      }
      result = work.apply(batch);
      known.put(batch, result);
    }
    return result;
  }

  /** Lets go of the batches. */
  void clear() {
    known.clear();
  }
}
