package dev.sluice.benchmarks.system;

import static dev.sluice.benchmarks.contender.Kafka.Durability.PAGE_CACHE;
import static dev.sluice.benchmarks.contender.Payload.JSON;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Kafka;
import dev.sluice.benchmarks.contender.Sluice;

/** One publisher to one subscriber through a site over Kafka, beside Kafka's own clients. */
public final class KafkaBenchmark implements ClientsBenchmark {
  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Race race = Race.oneToOne(quick);
    Figure ours = race.run(Sluice::overKafka);
    Figure plain = race.run(rig -> new Kafka(rig, PAGE_CACHE, JSON));
    report.compare("one to one", ours, "Kafka's clients, JSON", plain, Target.atLeast(2));
  }
}
