package dev.sluice.predicate.cover;

import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** A bounded sample of a stream: readings spread evenly over each of its latest batches. */
final class RecentReadings {
  static final int MAX_READINGS = 1024;
  private static final int MAX_BYTES = 4 << 20;

  /** Once the sample is full, one batch replaces no more than this much of it. */
  private static final int READINGS_PER_BATCH = 64;

  private final Deque<Batch> parts = new ArrayDeque<>();
  private int size;
  private long weight;

  void add(Batch batch) {
    int count = Math.min(batch.size(), Math.max(READINGS_PER_BATCH, MAX_READINGS - size));
    for (int first = 0; first < count; first += READINGS_PER_BATCH) {
      int from = first;
      int[] rows = new int[Math.min(READINGS_PER_BATCH, count - first)];
      Arrays.setAll(rows, i -> (int) ((long) (from + i) * batch.size() / count));
      keep(batch.gather(rows, rows.length));
    }
  }

  void addAll(RecentReadings other) {
    other.parts.forEach(this::keep);
  }

  private void keep(Batch part) {
    parts.add(part);
    size += part.size();
    weight += part.weight();
    while (size > MAX_READINGS || weight > MAX_BYTES) {
      Batch oldest = parts.remove();
      size -= oldest.size();
      weight -= oldest.weight();
    }
  }

  int size() {
    return size;
  }

  Batch cutTo(FieldSet fields) {
    return Batch.concat(parts.stream().map(fields::project).toList());
  }
}
