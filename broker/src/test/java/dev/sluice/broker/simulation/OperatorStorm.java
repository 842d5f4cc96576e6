package dev.sluice.broker.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One seed's run of a kind of operator under the faults of a {@link Storm}. */
abstract class OperatorStorm {
  private static final long YEAR_SECONDS = 365 * 86_400;

  final Storm storm;
  final Simulation network;
  final Timeline timeline;
  final SplittableRandom random;
  final List<Sensor> sensors = new ArrayList<>();
  private long second = 1_700_000_000;

  OperatorStorm(Storm storm) {
    this.storm = storm;
    network = storm.network;
    timeline = network.timeline;
    random = timeline.random;
  }

  /** Adds sensors to the network. */
  abstract void equip();

  /** Publishes, subscribes or moves a subscriber. */
  abstract void work();

  /** Builds the network, works in it for so many steps while things break, and heals it. */
  final void weather(int steps) {
    storm.build();
    timeline.always(storm::checkQueues);
    equip();
    for (int step = 0; step < steps; step++) {
      storm.step(this::work);
    }
    storm.heal();
  }

  /** Gives the first broker, and about half of the others, a sensor of a stream. */
  final void scatterSensors(String stream) {
    for (Machine machine : network.machines) {
      if (sensors.isEmpty() || random.nextBoolean()) {
        sensors.add(network.sensor(machine, stream));
      }
    }
  }

  final Client anyClient() {
    return timeline.anyOf(storm.clients);
  }

  /** Returns the time of the next read. Most are on time; some are late, or years ahead. */
  final long nextSecond() {
    second += random.nextInt(2);
    return second
        + switch (random.nextInt(30)) {
          case 0 -> 10 * YEAR_SECONDS;
          case 1, 2 -> -random.nextInt(1000);
          default -> -random.nextInt(10);
        };
  }
}
