package dev.sluice.benchmarks.match;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.readings.Batch;
import java.util.Objects;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Bytes allocated for each reading matched, by JMH's {@code -prof gc}. The least object takes 16,
 * so a figure below 1 is the cost of a batch, spread over its readings.
 */
public final class AllocationBenchmark implements dev.sluice.benchmarks.Benchmark {
  /** What JMH runs. */
  @State(Scope.Thread)
  @SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls setUp.
  public static class Matching {
    @Param public Workload workload;

    private IndexSide index;
    private Batch batch;

    /** Fills the index. */
    @Setup
    public void setUp() {
      index = new IndexSide(workload, 10_000);
      batch = workload.readings(1, Cases.BATCH_ROWS).get(0);
    }

    /** Matches a batch's readings, each by a call of its own. */
    @Benchmark
    @OperationsPerInvocation(Cases.BATCH_ROWS)
    public long singly() {
      return index.matchSingly(batch);
    }
  }

  @Override
  public String name() {
    return "allocation";
  }

  @Override
  public void run(Report report, boolean quick) throws RunnerException {
    TimeValue time = TimeValue.milliseconds(quick ? 100 : 500);
    Options options =
        new OptionsBuilder()
            .include(Pattern.quote(Matching.class.getCanonicalName()))
            .addProfiler(GCProfiler.class)
            .forks(1)
            .warmupIterations(1)
            .warmupTime(time)
            .measurementIterations(2)
            .measurementTime(time)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    for (RunResult result : new Runner(options).run()) {
      double bytes =
          Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore();
      String workload = Workload.valueOf(result.getParams().getParam("workload")).toString();
      report.check(workload + ", a reading", Figure.of(" B", bytes), Target.atMost(1));
    }
  }
}
