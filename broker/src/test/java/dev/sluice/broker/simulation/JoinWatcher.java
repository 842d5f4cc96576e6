package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Watcher.Range;
import java.time.Duration;
import java.util.Optional;

/** A join's subscription. */
final class JoinWatcher extends OperatorWatcher<JoinWatcher> {
  JoinWatcher(Simulation network, Range range, String sql) {
    super(network, range, sql);
  }

  @Override
  JoinWatcher self() {
    return this;
  }

  /** Subscribes at a broker, and returns once that is in force, or a one-time query is over. */
  static JoinWatcher open(Simulation network, String broker, Range range, String sql) {
    network.settle();
    JoinWatcher watcher = new JoinWatcher(network, range, sql);
    watcher.subscribeAt(network.client(network.at(broker)));
    network.settle(
        () -> watcher.isSettled() || watcher.failure != null ? Optional.empty() : Optional.of(sql));
    return watcher;
  }

  boolean isSettled() {
    return range == Range.START_TO_NOW ? ended : inForce;
  }

  /** Runs the network until it has so many rows, and then until any surplus would have come. */
  JoinWatcher await(int count) {
    network.settle(
        () -> Optional.of(rows.size() + " rows of " + count).filter(lack -> rows.size() < count));
    network.timeline.runFor(Duration.ofSeconds(2));
    assertThat(rows.size()).isEqualTo(count);
    return this;
  }
}
