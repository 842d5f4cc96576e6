package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Contender;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** How long 100,000 subscriptions take to come into force across two hops, and the next 100,000. */
public final class SubscribeBenchmark implements Benchmark {
  private static final int HOPS = 2;
  private static final int CHECKED_READINGS = 1000;

  private interface Workload extends BiFunction<Integer, SplittableRandom, Filter> {}

  @Override
  public String name() {
    return "subscribe";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    measure(report, quick, "alerts", SubscribeBenchmark::alert);
    measure(report, quick, "boxes", SubscribeBenchmark::box);
  }

  /** Many of these cover one another. */
  static Filter alert(int id, SplittableRandom random) {
    double hot = Filter.hundredths(random.nextDouble(90, 100));
    double dry = Filter.hundredths(random.nextDouble(10));
    String device = Sample.DEVICES.get(random.nextInt(Sample.DEVICES.size()));
    return Filter.hotOrDry(id, hot, dry).from(device);
  }

  /** Hardly any of these covers another, so the covers must relax. */
  private static Filter box(int id, SplittableRandom random) {
    return Filter.square(
        id, random.nextDouble(100), random.nextDouble(100), random.nextDouble(0.1, 0.3));
  }

  private static void measure(Report report, boolean quick, String name, Workload workload)
      throws Exception {
    int count = 100_000;
    List<List<Double>> seconds = List.of(new ArrayList<>(), new ArrayList<>());
    for (int repeat = 0; repeat < (quick ? 1 : 3); repeat++) {
      SplittableRandom random = new SplittableRandom(repeat);
      try (Rig rig = new Rig()) {
        Contender sluice = Sluice.chain(rig, new Meter(rig), HOPS);
        List<Sample> samples = Sample.generate(CHECKED_READINGS, repeat);
        Contender.Feed feed = sluice.prepare(samples);
        // The stream needs an origin, or the subscriptions would have nowhere to go.
        feed.publish(0);
        feed.flush();
        List<Runnable> checks = new ArrayList<>();
        for (List<Double> wave : seconds) {
          List<Filter> filters =
              IntStream.range(0, count).mapToObj(id -> workload.apply(id, random)).toList();
          Ledger ledger = new Ledger();
          Ledger answer = Ledger.answer(filters, samples);
          checks.add(() -> ledger.await(answer, 1));

          long start = System.nanoTime();
          sluice.subscribe(filters, ledger);
          wave.add((System.nanoTime() - start) / 1e9);

          feed.publishAll(0, samples.size());
          feed.flush();
          checks.forEach(Runnable::run);
        }
      }
    }
    Figure first = Figure.of(" s", seconds.get(0));
    Figure next = Figure.of(" s", seconds.get(1));
    String many = Figure.format(count) + " " + name;
    report.check("the first " + many, first, Target.atMost(10));
    report.compare("the next " + many, next, "the first", first, Target.atMost(1));
  }
}
