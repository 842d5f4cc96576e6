package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Artemis;
import dev.sluice.benchmarks.contender.Contender;
import dev.sluice.benchmarks.contender.Nats;
import dev.sluice.benchmarks.contender.Payload;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Fsync;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The time from publishing a reading to its callback, at 10,000 readings a second. */
public final class LatencyBenchmark implements Benchmark {
  private static final long GAP_NANOS = 100_000;
  private static final int TRIAL_READINGS = 10_000;
  private static final int WARM_UP_TRIALS = 15;
  private static final String MICROS = " us";

  private record Delays(Figure median, Figure p99) {}

  @Override
  public String name() {
    return "latency";
  }

  @Override
  public List<String> jvmFlags() {
    return Race.CLIENT_FLAGS;
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    double fsync = Fsync.medianMicros();
    report.show("one fsync", Figure.of(MICROS, fsync));
    Delays ours = measure(Sluice::alone, quick);
    Delays artemis = measure(Artemis::alone, quick);
    report.show("median", ours.median(), "Artemis", artemis.median());
    report.compare("p99", ours.p99(), "Artemis", artemis.p99(), Target.atMost(0.5));
    if (!Nats.isInstalled()) {
      report.skip("median, NATS core", Nats.SERVER + " is not on the PATH");
      return;
    }
    Delays nats = measure(rig -> new Nats(rig, Payload.JSON), quick);
    report.show("median", ours.median(), "NATS core", nats.median());
    report.show("p99", ours.p99(), "NATS core", nats.p99());
    double excess = (ours.median().median() - nats.median().median()) / fsync;
    report.check("median, beyond NATS's", Figure.of(" fsyncs", excess), Target.atMost(2));
  }

  private static Delays measure(Contender.Starter<?> starter, boolean quick) throws Exception {
    int trials = quick ? 5 : 11;
    List<Sample> samples = Sample.generate(TRIAL_READINGS, 1);
    Ledger answer = Ledger.answer(List.of(Filter.ALL), samples);
    long[] arrivals = new long[TRIAL_READINGS];
    Ledger ledger = Ledger.timed(arrivals);
    List<Double> medians = new ArrayList<>();
    List<Double> tails = new ArrayList<>();
    try (Rig rig = new Rig()) {
      Contender contender = starter.start(rig);
      contender.subscribe(List.of(Filter.ALL), ledger);
      Contender.Feed feed = contender.prepare(samples);
      for (int trial = -WARM_UP_TRIALS; trial < trials; trial++) {
        long[] departures = publishEvenly(feed);
        ledger.await(answer, 1);
        if (trial >= 0) {
          double[] micros = new double[TRIAL_READINGS];
          Arrays.setAll(micros, i -> (arrivals[i] - departures[i]) / 1e3);
          Arrays.sort(micros);
          medians.add(micros[TRIAL_READINGS / 2]);
          tails.add(micros[TRIAL_READINGS * 99 / 100]);
        }
      }
    }
    return new Delays(Figure.of(MICROS, medians), Figure.of(MICROS, tails));
  }

  /**
   * Returns when each reading left. One that a slow client held back counts from when it was due,
   * but the time by which this thread overslept is not the system's fault, and is left out.
   */
  private static long[] publishEvenly(Contender.Feed feed) throws Exception {
    long[] departures = new long[TRIAL_READINGS];
    long start = System.nanoTime();
    long woke = 0;
    for (int i = 0; i < TRIAL_READINGS; i++) {
      long due = i * GAP_NANOS;
      for (long now = System.nanoTime() - start; now < due; now = woke) {
        LockSupport.parkNanos(due - now);
        woke = System.nanoTime() - start;
      }
      departures[i] = start + Math.max(due, woke);
      feed.publish(i);
    }
    feed.flush();
    return departures;
  }
}
