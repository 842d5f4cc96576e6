package dev.sluice.benchmarks.system;

import static dev.sluice.benchmarks.contender.Kafka.Durability.PAGE_CACHE;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Kafka;
import dev.sluice.benchmarks.contender.Payload;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** 10,000 filters on 10 connections. Each device has ten, and a reading passes about half. */
public final class FanoutBenchmark implements ClientsBenchmark {
  private static final int FILTERS = 10_000;
  private static final int CONNECTIONS = 10;

  @Override
  public String name() {
    return "fanout";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Race race = new Race(connections(), quick);
    report.note("%s matches a reading".formatted(Figure.format(race.rowsPerReading())));
    Figure ours = race.run(Sluice::alone);
    Figure json = race.run(rig -> new Kafka(rig, PAGE_CACHE, Payload.JSON));
    report.compare("10,000 filters", ours, "Kafka, no fsync", json, Target.atLeast(5));
    if (!quick) {
      Figure packed = race.run(rig -> new Kafka(rig, PAGE_CACHE, Payload.PACKED));
      report.show("10,000 filters, peer packed", ours, "Kafka, no fsync", packed);
    }
  }

  private static List<List<Filter>> connections() {
    SplittableRandom random = new SplittableRandom(2);
    List<List<Filter>> connections =
        Stream.<List<Filter>>generate(ArrayList::new).limit(CONNECTIONS).toList();
    for (int id = 0; id < FILTERS; id++) {
      Filter filter = Filter.hotterThan(id, Filter.hundredths(random.nextDouble(100)));
      String device = Sample.DEVICES.get(id % Sample.DEVICES.size());
      connections.get(random.nextInt(CONNECTIONS)).add(filter.from(device));
    }
    return connections;
  }
}
