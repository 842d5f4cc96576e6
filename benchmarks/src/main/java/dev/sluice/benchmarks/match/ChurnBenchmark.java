package dev.sluice.benchmarks.match;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Jvm;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Changes a second among a million subscriptions, and the memory that they take afterwards.
 *
 * <p>A step removes a random subscription, adds a new one and matches a reading. It counts as two
 * changes, and all of its time counts. There are as many steps as subscriptions, or in a quick run
 * a fifth as many.
 */
public final class ChurnBenchmark implements Benchmark {
  private static final int POPULATION = 1_000_000;
  private static final int REPEATS = 5;

  @Override
  public String name() {
    return "churn";
  }

  @Override
  public List<String> jvmFlags() {
    return Cases.JVM_FLAGS;
  }

  @Override
  public void run(Report report, boolean quick) {
    for (Workload workload : Workload.values()) {
      if (Cases.isWanted(Cases.name(workload, POPULATION))) {
        new Run(workload, quick ? POPULATION / 5 : POPULATION).report(report);
      }
    }
  }

  private static final class Run {
    private final Workload workload;
    private final List<Batch> batches;
    private final SplittableRandom random = new SplittableRandom(1);
    private final int[] numberById;
    private final long[] stepNanos;
    private final long heapBefore;
    private final IndexSide side;
    private int steps;

    Run(Workload workload, int stepCount) {
      this.workload = workload;
      batches = Cases.readings(workload);
      numberById = IntStream.range(0, POPULATION).toArray();
      stepNanos = new long[stepCount];
      heapBefore = Jvm.heapInUse();
      side = new IndexSide(workload, POPULATION);
    }

    void report(Report report) {
      double[] rates = new double[REPEATS];
      for (int repeat = 0; repeat < REPEATS; repeat++) {
        int from = steps;
        int to = stepNanos.length / REPEATS * (repeat + 1);
        while (steps < to) {
          churn(Math.min(Cases.BATCH_ROWS, to - steps));
        }
        rates[repeat] = 2e9 * (to - from) / Arrays.stream(stepNanos, from, to).sum();
      }
      double bytes = (double) (Jvm.heapInUse() - heapBefore) / POPULATION;
      String name = Cases.name(workload, POPULATION);
      HprTreeSide peer =
          new HprTreeSide(
              id -> workload.filter(POPULATION, numberById[id]), POPULATION, batches, 8);
      for (int batch = 0; batch < 4; batch++) {
        Digest.requireSame(side.matchSingly(batches.get(batch)), peer.match(batch), name);
      }
      Arrays.sort(stepNanos);
      report.check(name, Figure.of("/s", rates), Target.atLeast(100_000));
      report.check("  memory a subscription", Figure.of(" B", bytes), Target.atMost(300));
      report.show("  step, 99.9th percentile", micros(stepNanos[steps - steps / 1000]));
      report.show("  longest step, GC included", micros(stepNanos[steps - 1]));
    }

    /** Takes a step for each of the first readings of a batch. */
    private void churn(int count) {
      List<List<Term>> arrivals = new ArrayList<>(count);
      for (int i = 0; i < count; i++) {
        arrivals.add(Terms.of(workload.filter(POPULATION, POPULATION + steps + i).condition()));
      }
      Evaluator readings = new Evaluator(batches.get(random.nextInt(batches.size())));
      for (int row = 0; row < count; row++, steps++) {
        long start = System.nanoTime();
        side.index().remove(random.nextInt(POPULATION));
        int id = side.index().add(arrivals.get(row));
        side.matchOne(readings, row);
        stepNanos[steps] = System.nanoTime() - start;
        numberById[id] = POPULATION + steps;
      }
    }

    private static Figure micros(long nanos) {
      return Figure.of(" us", nanos / 1e3);
    }
  }
}
