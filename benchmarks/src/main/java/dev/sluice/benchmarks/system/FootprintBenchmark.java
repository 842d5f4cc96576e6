package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Artemis;
import dev.sluice.benchmarks.contender.Contender;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How soon one broker is ready, and its memory when idle and at full rate. */
public final class FootprintBenchmark implements ClientsBenchmark {
  private static final int CONNECTIONS = 10;
  private static final long SETTLE_MILLIS = 1000;

  private record Start(Figure ready, Figure idle) {}

  @Override
  public String name() {
    return "footprint";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    if (!Server.hasMemoryFigures()) {
      report.skip("footprint", 2, "it reads Linux's /proc");
      return;
    }
    Start ours = start(Sluice::alone, quick);
    Start peer = start(Artemis::alone, quick);
    report.compare("ready", ours.ready(), "Artemis", peer.ready(), Target.atMost(1));
    report.show("resident, idle", ours.idle(), "Artemis", peer.idle());

    int count = 100_000;
    Race race = new Race(alerts(count), quick);
    try (Rig rig = new Rig()) {
      Figure rate = race.run(Sluice.alone(rig));
      report.show("%s alerts".formatted(Figure.format(count)), rate);
      report.note("%s matches a reading".formatted(Figure.format(race.rowsPerReading())));
      Figure peak = Figure.of("B", rig.lastServer().peakResidentBytes());
      report.check("resident, at its peak", peak, Target.atMost(512e6));
    }
  }

  private static Start start(Contender.Starter<?> starter, boolean quick) throws Exception {
    List<Double> ready = new ArrayList<>();
    List<Double> idle = new ArrayList<>();
    // The first start is not counted: it fills the page cache, and may build.
    for (int repeat = -1; repeat < (quick ? 2 : 5); repeat++) {
      try (Rig rig = new Rig()) {
        starter.start(rig);
        if (repeat >= 0) {
          Thread.sleep(SETTLE_MILLIS);
          ready.add(rig.lastServer().readySeconds());
          idle.add(rig.lastServer().residentBytes());
        }
      }
    }
    return new Start(Figure.of(" s", ready), Figure.of("B", idle));
  }

  private static List<List<Filter>> alerts(int count) {
    SplittableRandom random = new SplittableRandom(4);
    return Stream.generate(
            () ->
                IntStream.range(0, count / CONNECTIONS)
                    .mapToObj(id -> SubscribeBenchmark.alert(id, random))
                    .toList())
        .limit(CONNECTIONS)
        .toList();
  }
}
