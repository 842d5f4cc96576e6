package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Watcher.Range;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** DEDUP under the faults of a {@link Storm}. */
class DedupStormTest {
  private static final int SEEDS = 60;
  private static final int STEPS = 120;

  private final AtomicInteger finished = new AtomicInteger();
  private final AtomicInteger excused = new AtomicInteger();

  @Test
  void noRepeatComesThroughAndNothingElseIsDropped() {
    Seeds.forEach(SEEDS, seed -> new Run(new Storm(seed)).run());
    if (finished.get() >= SEEDS) {
      assertThat(excused).as("subscribers held to less").hasValueLessThan(finished.get() / 5);
    }
  }

  @Test
  void soItIsWhenTheSitesAreEdges() {
    Seeds.forEach(10, seed -> new Run(new Storm(seed, Storm.Cast.EDGES)).run());
  }

  private final class Run extends OperatorStorm {
    private final List<DedupWatcher> watchers = new ArrayList<>();
    private final int tags;

    Run(Storm storm) {
      super(storm);
      tags = timeline.anyOf(List.of(2, 20, 2000));
    }

    void run() {
      weather(STEPS);
      sensors.forEach(reader -> publish(reader, 20));
      watchers.forEach(watcher -> watcher.settle(network));
      finished.addAndGet(watchers.size());
      excused.addAndGet((int) watchers.stream().filter(DedupWatcher::isExcused).count());

      watchers.forEach(DedupWatcher::cancel);
      for (int minutes = 0; minutes < 80 && holdsMemory(); minutes++) {
        timeline.runFor(Duration.ofMinutes(1));
      }
      timeline.runFor(Duration.ofSeconds(1));
      for (Machine machine : network.machines) {
        assertThat(machine.status().getDedupsList()).as("NO_MEMORY_OUTLIVES_ITS_QUERY").isEmpty();
        assertThat(machine.counter("dedup_filter_bytes")).as("ALL_IS_GIVEN_BACK").isZero();
      }
    }

    private boolean holdsMemory() {
      return network.machines.stream().anyMatch(machine -> machine.status().getDedupsCount() > 0);
    }

    @Override
    void equip() {
      scatterSensors(DedupWatcher.STREAM);
    }

    @Override
    void work() {
      int choice = random.nextInt(20);
      if (choice < 14) {
        publish(timeline.anyOf(sensors), random.nextInt(1, random.nextInt(8) == 0 ? 400 : 20));
      } else if (choice < 15 || watchers.isEmpty()) {
        watchers.add(
            new DedupWatcher(
                    network,
                    timeline.anyOf(List.of(Range.values())),
                    timeline.anyOf(List.of(0, 5, 60)),
                    timeline.anyOf(List.of(0, 0, 50)),
                    random.nextInt(4) == 0 ? "APPROXIMATE 1e-9" : "")
                .subscribeAt(anyClient()));
      } else {
        DedupWatcher moving = timeline.anyOf(watchers);
        if (!moving.ended) {
          moving.subscribeAt(anyClient());
        }
      }
    }

    /** Some reads lack their tag. */
    private void publish(Sensor reader, int count) {
      for (int i = 0; i < count; i++) {
        long second = nextSecond();
        Object tag = random.nextInt(20) == 0 ? null : "t" + random.nextInt(tags);
        DedupWatcher.read(reader, tag, second, random.nextInt(100));
      }
    }
  }
}
