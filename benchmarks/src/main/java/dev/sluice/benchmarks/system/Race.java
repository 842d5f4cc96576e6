package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.contender.Contender;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Measures the readings a second that a system carries from one publisher to its subscribers. A
 * trial ends once all is acknowledged and every subscriber has exactly its rows. It is a whole
 * number of laps through one list of readings, so one answer from the oracle checks every system.
 */
public final class Race {
  /** The JVM of every system's clients. */
  public static final List<String> CLIENT_FLAGS =
      List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC");

  private static final int LAP = 1 << 16;
  private static final double WARM_UP_SECONDS = 8;
  private static final double TRIAL_SECONDS = 1;

  private final List<Sample> samples = Sample.generate(LAP, 1);
  private final List<List<Filter>> connections;
  private final List<Ledger> answers;
  private final int repeats;

  /** Takes the filters of each subscriber's connection. */
  Race(List<List<Filter>> connections, boolean quick) {
    this.connections = connections;
    answers = connections.stream().map(filters -> Ledger.answer(filters, samples)).toList();
    repeats = quick ? 3 : 5;
  }

  /** Returns the race to one subscriber, who wants everything. */
  static Race oneToOne(boolean quick) {
    return new Race(List.of(List.of(Filter.ALL)), quick);
  }

  double rowsPerReading() {
    return answers.stream().mapToDouble(Ledger::rows).sum() / LAP;
  }

  Figure run(Contender.Starter<?> starter) throws Exception {
    try (Rig rig = new Rig()) {
      return run(starter.start(rig));
    }
  }

  Figure run(Contender contender) throws Exception {
    return Figure.measure("/s", 0, repeats, warmUp(contender));
  }

  /** Returns a trial, which gives the readings a second. */
  Callable<Double> warmUp(Contender contender) throws Exception {
    List<Ledger> ledgers = new ArrayList<>();
    for (List<Filter> filters : connections) {
      Ledger ledger = new Ledger();
      contender.subscribe(filters, ledger);
      ledgers.add(ledger);
    }
    Contender.Feed feed = contender.prepare(samples);

    // Warming up also finds how many laps fill a trial.
    long laps = 1;
    for (double spent = 0; spent < WARM_UP_SECONDS; ) {
      double seconds = secondsFor(laps, feed, ledgers);
      spent += seconds;
      laps = (long) Math.ceil(laps * TRIAL_SECONDS / seconds);
    }
    long trialLaps = laps;
    return () -> trialLaps * LAP / secondsFor(trialLaps, feed, ledgers);
  }

  private double secondsFor(long laps, Contender.Feed feed, List<Ledger> ledgers) throws Exception {
    long start = System.nanoTime();
    for (long lap = 0; lap < laps; lap++) {
      feed.publishAll(0, LAP);
    }
    feed.flush();
    for (int i = 0; i < ledgers.size(); i++) {
      ledgers.get(i).await(answers.get(i), laps);
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
