package dev.sluice.benchmarks.poster;

import dev.sluice.benchmarks.Figure;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.matching.Access;
import dev.sluice.predicate.matching.Disjunction;
import dev.sluice.predicate.matching.Selector;
import dev.sluice.readings.Batch;
import java.util.Arrays;
import java.util.List;

/** A way to narrow rows to those that a predicate keeps. */
interface Selection {
  int select(Evaluator readings, int[] rows, int count);

  static Selection of(Disjunction predicate, Access access, boolean shortCircuit) {
    Selector selector = new Selector(access, shortCircuit);
    return (readings, rows, count) -> selector.select(predicate, readings, rows, count);
  }

  /** Returns the percentage of some readings that is kept. */
  default double percentKept(List<Batch> batches) {
    long kept = 0;
    for (Batch batch : batches) {
      int[] rows = new int[batch.size()];
      Arrays.setAll(rows, row -> row);
      kept += select(new Evaluator(batch), rows, rows.length);
    }
    return 100.0 * kept / batches.stream().mapToLong(Batch::size).sum();
  }

  /** Measures readings a second, in repeats that each last at least so long. */
  default Figure rate(List<Batch> batches, long repeatNanos) throws Exception {
    return Figure.measure(
        "/s",
        1,
        3,
        () -> {
          long start = System.nanoTime();
          long readings = 0;
          for (int i = 0; i == 0 || System.nanoTime() - start < repeatNanos; i++) {
            Batch batch = batches.get(i % batches.size());
            percentKept(List.of(batch));
            readings += batch.size();
          }
          return readings * 1e9 / (System.nanoTime() - start);
        });
  }
}
