package dev.sluice.benchmarks;

import dev.sluice.benchmarks.dedup.DedupBenchmark;
import dev.sluice.benchmarks.dedup.TableOneBenchmark;
import dev.sluice.benchmarks.endurance.IdleBenchmark;
import dev.sluice.benchmarks.endurance.OutageBenchmark;
import dev.sluice.benchmarks.endurance.SpillBenchmark;
import dev.sluice.benchmarks.endurance.WearBenchmark;
import dev.sluice.benchmarks.filters.FiltersBenchmark;
import dev.sluice.benchmarks.join.FlightsBenchmark;
import dev.sluice.benchmarks.join.LiveBenchmark;
import dev.sluice.benchmarks.join.TablesBenchmark;
import dev.sluice.benchmarks.match.AllocationBenchmark;
import dev.sluice.benchmarks.match.ChurnBenchmark;
import dev.sluice.benchmarks.match.MatchBenchmark;
import dev.sluice.benchmarks.mqtt.MqttBenchmark;
import dev.sluice.benchmarks.poster.CoverBenchmark;
import dev.sluice.benchmarks.poster.PosterBenchmark;
import dev.sluice.benchmarks.pub.HttpBenchmark;
import dev.sluice.benchmarks.pub.PubBenchmark;
import dev.sluice.benchmarks.system.FanoutBenchmark;
import dev.sluice.benchmarks.system.FootprintBenchmark;
import dev.sluice.benchmarks.system.KafkaBenchmark;
import dev.sluice.benchmarks.system.LatencyBenchmark;
import dev.sluice.benchmarks.system.LinkBenchmark;
import dev.sluice.benchmarks.system.ReplayBenchmark;
import dev.sluice.benchmarks.system.SharingBenchmark;
import dev.sluice.benchmarks.system.SiteBenchmark;
import dev.sluice.benchmarks.system.StreamBenchmark;
import dev.sluice.benchmarks.system.SubscribeBenchmark;
import dev.sluice.benchmarks.system.TlsBenchmark;
import dev.sluice.benchmarks.tls.CrowdBenchmark;
import dev.sluice.benchmarks.topic.TopicsBenchmark;
import dev.sluice.benchmarks.wide.FeaturesBenchmark;
import dev.sluice.benchmarks.wide.ShapesBenchmark;
import dev.sluice.benchmarks.window.WindowBenchmark;
import java.util.ArrayList;
import java.util.List;

/** Every benchmark, in the order of a full run. */
final class Catalog {
  private Catalog() {}

  static List<Benchmark> all() {
    List<Benchmark> all = new ArrayList<>();
    // The predicate engine alone.
    all.add(new MatchBenchmark());
    all.add(new ChurnBenchmark());
    all.add(new AllocationBenchmark());
    all.add(new CoverBenchmark());
    all.add(new PosterBenchmark());

    // Duplicates.
    all.add(new DedupBenchmark());
    all.add(new TableOneBenchmark());

    // Whole systems.
    all.add(new StreamBenchmark());
    all.add(new TlsBenchmark());
    all.add(new CrowdBenchmark());
    all.add(new FanoutBenchmark());
    all.add(new LatencyBenchmark());
    all.add(new LinkBenchmark());
    all.add(new SubscribeBenchmark());
    all.add(new ReplayBenchmark());
    all.add(new WindowBenchmark());
    all.add(new FootprintBenchmark());
    all.add(new KafkaBenchmark());
    all.add(new SiteBenchmark());

    // The other ways in and out.
    all.add(new PubBenchmark());
    all.add(new FiltersBenchmark());
    all.add(new HttpBenchmark());
    all.add(new MqttBenchmark());
    all.add(new TopicsBenchmark());

    all.add(new ShapesBenchmark());
    all.add(new FeaturesBenchmark());

    // Joins against the clock.
    all.add(new FlightsBenchmark());
    all.add(new LiveBenchmark());

    // The rest count bytes and time nothing, so those that sleep can do so beside them.
    all.add(new IdleBenchmark());
    all.add(new TablesBenchmark());
    all.add(new OutageBenchmark());
    all.add(new SpillBenchmark());
    all.add(new WearBenchmark());
    all.add(new SharingBenchmark());
    return all;
  }
}
