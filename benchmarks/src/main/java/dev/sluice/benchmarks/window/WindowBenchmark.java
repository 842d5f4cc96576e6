package dev.sluice.benchmarks.window;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Payload;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.system.ClientsBenchmark;

/** The readings a second that become one-minute means, from the publisher to the last mean. */
public final class WindowBenchmark implements ClientsBenchmark {
  private static final String PEER = "Kafka Streams";

  private interface Starter {
    Averager start(Rig rig, Minute minute) throws Exception;
  }

  @Override
  public String name() {
    return "window";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Figure ours = measure(SluiceAverager::new, quick);
    Figure json = measure((rig, minute) -> new StreamsAverager(rig, minute, Payload.JSON), quick);
    report.compare("one-minute means", ours, PEER, json, Target.atLeast(5));
    if (!quick) {
      Figure packed =
          measure((rig, minute) -> new StreamsAverager(rig, minute, Payload.PACKED), quick);
      report.show("one-minute means, peer packed", ours, PEER, packed);
    }
  }

  private static Figure measure(Starter starter, boolean quick) throws Exception {
    double warmUpSeconds = quick ? 8 : 12;
    double trialSeconds = 2;
    try (Rig rig = new Rig()) {
      Minute minute = new Minute();
      Laps run = new Laps(minute, starter.start(rig, minute));
      // Warming up also finds how many laps fill a trial.
      long laps = 1;
      for (double spent = 0; spent < warmUpSeconds; ) {
        double seconds = run.secondsFor(laps);
        spent += seconds;
        laps = (long) Math.ceil(laps * trialSeconds / seconds);
      }
      long trialLaps = laps;
      return Figure.measure(
          "/s",
          0,
          quick ? 2 : 5,
          () -> (double) (trialLaps * minute.samples.size()) / run.secondsFor(trialLaps));
    }
  }

  /** Publishes minute after minute. */
  private static final class Laps {
    private final Minute minute;
    private final Averager averager;
    private long done;

    Laps(Minute minute, Averager averager) {
      this.minute = minute;
      this.averager = averager;
    }

    double secondsFor(long laps) throws Exception {
      long start = System.nanoTime();
      for (long end = done + laps; done < end; done++) {
        for (int index = 0; index < minute.samples.size(); index++) {
          averager.publish(index, minute.timeMillis(done, index));
        }
      }
      averager.flush();
      minute.await(done);
      return (System.nanoTime() - start) / 1e9;
    }
  }
}
