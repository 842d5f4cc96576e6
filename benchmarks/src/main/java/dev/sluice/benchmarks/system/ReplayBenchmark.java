package dev.sluice.benchmarks.system;

import static dev.sluice.benchmarks.contender.Kafka.Durability.PAGE_CACHE;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Archive;
import dev.sluice.benchmarks.contender.Contender;
import dev.sluice.benchmarks.contender.Kafka;
import dev.sluice.benchmarks.contender.Payload;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** A one-time query for 1% of ten million stored readings, in stored readings a second. */
public final class ReplayBenchmark implements ClientsBenchmark {
  private static final Filter WANTED = Filter.hotterThan(0, 98.99);
  private static final Duration WARM_UP = Duration.ofSeconds(4);
  private static final int LAPS = 100;
  private static final int LAP = 100_000;

  @Override
  public String name() {
    return "replay";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Figure ours = measure(Sluice::alone, quick);
    Figure json = measure(rig -> new Kafka(rig, PAGE_CACHE, Payload.JSON), quick);
    report.compare("1% wanted", ours, "Kafka", json, Target.atLeast(10));
    if (!quick) {
      Figure packed = measure(rig -> new Kafka(rig, PAGE_CACHE, Payload.PACKED), quick);
      report.show("1% wanted, peer packed", ours, "Kafka", packed);
    }
  }

  private static Figure measure(Contender.Starter<Archive> starter, boolean quick)
      throws Exception {
    List<Sample> samples = Sample.generate(LAP, 1);
    Ledger answer = Ledger.answer(List.of(WANTED), samples);
    try (Rig rig = new Rig()) {
      Archive archive = starter.start(rig);
      Contender.Feed feed = archive.prepare(samples);
      for (int lap = 0; lap < LAPS; lap++) {
        feed.publishAll(0, LAP);
      }
      feed.flush();
      Callable<Double> trial =
          () -> {
            Ledger ledger = new Ledger();
            long start = System.nanoTime();
            archive.replay(WANTED, ledger);
            double seconds = (System.nanoTime() - start) / 1e9;
            ledger.await(answer, LAPS);
            return LAPS * LAP / seconds;
          };
      for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP.toNanos(); ) {
        var unused = trial.call();
      }
      return Figure.measure("/s", 0, quick ? 2 : 3, trial);
    }
  }
}
