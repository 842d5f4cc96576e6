package dev.sluice.benchmarks.match;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;

/** Readings matched a second, on one thread: the index against JTS's HPRtree. */
public final class MatchBenchmark implements Benchmark {
  private static final int MILLION = 1_000_000;
  private static final List<Integer> NODE_CAPACITIES = List.of(4, 8, 16);

  private final MatchPlot plot = new MatchPlot();

  @Override
  public String name() {
    return "match";
  }

  @Override
  public List<String> jvmFlags() {
    return Cases.JVM_FLAGS;
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    for (int population : List.of(1000, 100_000, MILLION)) {
      for (Workload workload : Workload.values()) {
        if (Cases.isWanted(Cases.name(workload, population))) {
          measure(report, workload, population, quick);
        }
      }
    }
    if (!quick && !Cases.isNarrowed()) {
      plot.write();
    }
  }

  private void measure(Report report, Workload workload, int population, boolean quick) {
    String name = Cases.name(workload, population);
    List<Batch> batches = Cases.readings(workload);
    IndexSide index = new IndexSide(workload, population);
    long[] answers = batches.stream().mapToLong(index::matchSingly).toArray();
    Trials trials = new Trials(name, answers, quick);

    Figure peer = Figure.of("/s", 0);
    String peerName = "";
    for (int capacity : NODE_CAPACITIES) {
      HprTreeSide trees =
          new HprTreeSide(n -> workload.filter(population, n), population, batches, capacity);
      Figure rate = trials.rate(trees::match);
      if (rate.median() > peer.median()) {
        peer = rate;
        peerName = "HPRtree(" + capacity + ")";
      }
    }
    Figure singly = trials.rate(batch -> index.matchSingly(batches.get(batch)));
    report.compare(name, singly, peerName, peer, Target.atLeast(target(workload, population)));
    plot.add(workload, population, singly, peer, target(workload, population));
    if (!quick) {
      Figure together = trials.rate(batch -> index.matchTogether(batches.get(batch)));
      report.show("  in batches of 1,024", together, peerName, peer);
      report.show("  matches a reading", Figure.of("", index.matchesPerReading(batches.get(0))));
    }
  }

  private static double target(Workload workload, int population) {
    if (workload == Workload.GEOFENCES) {
      return population == MILLION ? 5 : population == 1000 ? 1.2 : 2;
    }
    return population == MILLION ? 20 : 2;
  }

  /** Times one side after another, and holds every batch that each matches to the same answer. */
  private static final class Trials {
    private static final int WARM_UPS = 3;
    private static final long TRIAL_NANOS = 120_000_000;

    private final String name;
    private final long[] answers;
    private final int repeats;

    Trials(String name, long[] answers, boolean quick) {
      this.name = name;
      this.answers = answers;
      this.repeats = quick ? 3 : 5;
    }

    Figure rate(IntToLongFunction matchBatch) {
      // Either side then starts on a compact heap, with no collector at work.
      System.gc();
      List<Double> rates = new ArrayList<>();
      int done = 0;
      while (rates.size() < WARM_UPS + repeats) {
        int before = done;
        long start = System.nanoTime();
        long elapsed;
        do {
          int batch = done++ % answers.length;
          Digest.requireSame(answers[batch], matchBatch.applyAsLong(batch), name);
          elapsed = System.nanoTime() - start;
        } while (elapsed < TRIAL_NANOS);
        rates.add(1e9 * (done - before) * Cases.BATCH_ROWS / elapsed);
      }
      return Figure.of("/s", rates.subList(WARM_UPS, rates.size()));
    }
  }
}
