package dev.sluice.benchmarks.endurance;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * A window and a {@code DEDUP} over far more keys than a small broker's heap holds. The first keys
 * come again at the end, so their state must have outlived its move to the disk.
 */
public final class SpillBenchmark implements Benchmark {
  private static final int KEYS = 10_000_000;
  private static final int REPEATED_KEYS = 100_000;
  private static final String WINDOW =
      "SELECT k, count(*) AS n FROM keys WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k";
  private static final String DEDUP = "SELECT k, lap AS n FROM keys DEDUP BY k WITHIN 1 HOUR";

  @Override
  public String name() {
    return "spill";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    try (Rig rig = new Rig()) {
      SluiceBroker broker = SluiceBroker.start(rig, "site", List.of(), OutageBenchmark.SMALL_HEAP);
      ThinPeer peer = rig.own(broker.connect());
      try (Publisher publisher = peer.publisher("keys")) {
        for (int i = 0; i < KEYS + REPEATED_KEYS; i++) {
          publisher.publish(Reading.of("k", i % KEYS, "lap", i / KEYS).at(Instant.EPOCH));
        }
      }
      Target all = Target.atLeast(KEYS);
      report.check("groups given", keysGiven(peer, WINDOW, k -> k < REPEATED_KEYS ? 2 : 1), all);
      report.check("keys kept by DEDUP", keysGiven(peer, DEDUP, k -> 0), all);
    }
  }

  /** Counts a query's rows, and throws unless each has a key of its own, and that key's number. */
  private static Figure keysGiven(ThinPeer peer, String sql, IntUnaryOperator numberOfKey) {
    BitSet given = new BitSet(KEYS);
    peer.subscribe(
            sql,
            SubscribeOptions.defaults().fromStart().toNow(),
            row -> {
              int key = (int) row.getLong("k");
              if (given.get(key) || row.getLong("n") != numberOfKey.applyAsInt(key)) {
                throw new IllegalStateException(sql + " gave " + row + " wrongly, or twice");
              }
              given.set(key);
            })
        .await();
    return Figure.of("", given.cardinality());
  }
}
