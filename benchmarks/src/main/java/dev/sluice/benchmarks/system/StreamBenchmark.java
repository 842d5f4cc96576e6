package dev.sluice.benchmarks.system;

import static dev.sluice.benchmarks.contender.Kafka.Durability.FSYNC;
import static dev.sluice.benchmarks.contender.Kafka.Durability.PAGE_CACHE;
import static dev.sluice.benchmarks.contender.Payload.JSON;
import static dev.sluice.benchmarks.contender.Payload.PACKED;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Kafka;
import dev.sluice.benchmarks.contender.Nats;
import dev.sluice.benchmarks.contender.Sluice;

/** One publisher to one subscriber who wants everything. */
public final class StreamBenchmark implements ClientsBenchmark {
  private static final String ROW = "one to one";
  private static final String PACKED_ROW = "one to one, peer packed";

  @Override
  public String name() {
    return "stream";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Race race = Race.oneToOne(quick);
    Figure ours = race.run(Sluice::alone);
    Target twice = Target.atLeast(2);
    report.compare(ROW, ours, "Kafka, fsync", race.run(rig -> new Kafka(rig, FSYNC, JSON)), twice);
    if (!quick) {
      report.show(ROW, ours, "Kafka, no fsync", race.run(rig -> new Kafka(rig, PAGE_CACHE, JSON)));
      report.show(PACKED_ROW, ours, "Kafka, fsync", race.run(rig -> new Kafka(rig, FSYNC, PACKED)));
    }
    if (Nats.isInstalled()) {
      report.compare(ROW, ours, "NATS core", race.run(rig -> new Nats(rig, JSON)), twice);
      if (!quick) {
        report.show(PACKED_ROW, ours, "NATS core", race.run(rig -> new Nats(rig, PACKED)));
      }
    } else {
      report.skip(ROW + ", NATS core", Nats.SERVER + " is not on the PATH");
    }
  }
}
