package dev.sluice.broker.simulation;

import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;

/** The paper's scene: the streams r and s, at sites of those names that are linked to p. */
final class JoinSites {
  static final String QUERY =
      "SELECT r.k, r.a AS ra, r.b AS rb, s.a AS sa, s.b AS sb FROM r JOIN s WITHIN 1 HOUR ON r.k = s.k";

  final Simulation network;
  final Sensor r;
  final Sensor s;
  Instant time = Instant.parse("2026-01-01T00:00:00Z");

  JoinSites(Limits limits, JoinOptions options) {
    network = new Simulation(1, limits);
    network.joins = options;
    Machine p = network.machine("p");
    r = network.sensor(network.machine("r"), "r");
    s = network.sensor(network.machine("s"), "s");
    network.link(r.site, p, 1);
    network.link(s.site, p, 1);
    network.converge();
  }

  /** Links the two sites to each other. */
  JoinSites withShortcut(int cost) {
    network.link(r.site, s.site, cost);
    network.timeline.runFor(Duration.ofSeconds(1));
    return this;
  }

  /** Publishes a run of keys, each with 16 bytes that do not compress. */
  void publish(Sensor sensor, long firstKey, int count) {
    var random = network.timeline.random;
    for (long k = firstKey; k < firstKey + count; k++) {
      sensor.publish(Reading.of("k", k, "a", random.nextLong(), "b", random.nextLong()).at(time));
    }
  }

  void publishHot(Sensor sensor, int count) {
    for (int i = 0; i < count; i++) {
      publish(sensor, -1, 1);
    }
  }

  JoinWatcher live(Range range) {
    return JoinWatcher.open(network, "p", range, QUERY);
  }

  JoinWatcher once(String sql) {
    return JoinWatcher.open(network, "p", Range.START_TO_NOW, sql);
  }

  Status.Join status() {
    return network.at("p").status().getJoins(0);
  }

  static long distinct(JoinWatcher watcher) {
    return watcher.rows.stream().distinct().count();
  }
}
