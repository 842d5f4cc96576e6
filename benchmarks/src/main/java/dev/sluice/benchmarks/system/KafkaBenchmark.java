package dev.sluice.benchmarks.system;

import static dev.sluice.benchmarks.contender.Kafka.Durability.PAGE_CACHE;
import static dev.sluice.benchmarks.contender.Payload.JSON;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Kafka;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Filter;
import java.util.List;

/** One publisher to one subscriber through a site over Kafka, beside Kafka's own clients. */
public final class KafkaBenchmark implements Benchmark {
  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public List<String> jvmFlags() {
    return Race.CLIENT_FLAGS;
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Race race = new Race(List.of(List.of(Filter.ALL)), quick);
    Figure ours = race.run(Sluice::overKafka);
    Figure plain = race.run(rig -> new Kafka(rig, PAGE_CACHE, JSON));
    report.compare("one to one", ours, "Kafka's clients, JSON", plain, Target.atLeast(2));
  }
}
