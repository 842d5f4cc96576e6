package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.gather.JoinOptions.Vectors;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Joins under the faults of a {@link Storm}, by every method. */
class JoinStormTest {
  private static final int SEEDS = 60;

  private final AtomicLong pairs = new AtomicLong();

  @Test
  void eachPairComesOnce() {
    Seeds.forEach(SEEDS, seed -> new Run(new Storm(seed)).run());
    assertThat(pairs).as("pairs in all").doesNotHaveValue(0);
  }

  @Test
  void soItIsWhenTheSitesAreEdges() {
    Seeds.forEach(16, seed -> new Run(new Storm(seed, Storm.Cast.EDGES)).run());
    assertThat(pairs).as("pairs in all").doesNotHaveValue(0);
  }

  /** A reading, and its place among its sensor's. */
  private record Read(Sensor sensor, long n, long second, long power) {}

  /** A join of two streams on their tags, and its oracle. */
  private record Ask(String left, String right, long spanSeconds, long leastPower) {
    String sql() {
      return """
          SELECT a.@origin AS here, a.n AS x, b.@origin AS there, b.n AS y, b.power - a.power AS gain
          FROM %s a JOIN %s b WITHIN %d SECONDS ON a.tag = b.tag
          WHERE a.power >= %d AND a.power <= b.power"""
          .formatted(left, right, spanSeconds, leastPower);
    }

    boolean pairs(Read a, Read b) {
      return a.sensor.stream.equals(left)
          && b.sensor.stream.equals(right)
          && Math.abs(a.second - b.second) <= spanSeconds
          && a.power >= leastPower
          && a.power <= b.power;
    }

    static Map<String, Object> row(Read a, Read b) {
      String here = a.sensor.site.name;
      String there = b.sensor.site.name;
      return Map.of("here", here, "x", a.n, "there", there, "y", b.n, "gain", b.power - a.power);
    }
  }

  private final class Run extends OperatorStorm {
    private static final List<String> STREAMS = List.of("lower", "upper");

    private final Map<JoinWatcher, Ask> watchers = new LinkedHashMap<>();
    private final Map<String, List<Read>> readsByTag = new HashMap<>();
    private final int tags;

    Run(Storm storm) {
      super(storm);
      tags = timeline.anyOf(List.of(10, 100, 2000));
    }

    void run() {
      network.joins =
          new JoinOptions(
              random.nextBoolean() ? Method.AUTO : timeline.anyOf(List.of(Method.values())),
              random.nextInt(6) == 0 ? Vectors.PAPER : Vectors.TUNED,
              storm.cast == Storm.Cast.EDGES && random.nextInt(3) == 0);
      weather(timeline.anyOf(List.of(20, 40, 100)));
      sensors.forEach(reader -> publish(reader, 20));
      network.settle();
      watchers.forEach(this::check);
      watchers.keySet().forEach(JoinWatcher::cancel);
      timeline.runFor(Duration.ofMinutes(15));
      for (Machine machine : network.machines) {
        assertThat(machine.status().getJoinsList()).as("NO_JOIN_OUTLIVES_ITS_QUERY").isEmpty();
        assertThat(machine.counter("join_sessions")).as("NO_SESSION_LINGERS").isZero();
        assertThat(machine.counter("join_memory_bytes")).as("ALL_IS_GIVEN_BACK").isZero();
      }
    }

    @Override
    void equip() {
      for (String stream : STREAMS) {
        Machine certain = timeline.anyOf(network.machines);
        network.machines.stream()
            .filter(machine -> machine == certain || random.nextInt(3) == 0)
            .forEach(machine -> sensors.add(network.sensor(machine, stream)));
      }
    }

    @Override
    void work() {
      int choice = random.nextInt(20);
      if (choice < 13) {
        publish(timeline.anyOf(sensors), random.nextInt(1, random.nextInt(10) == 0 ? 300 : 20));
      } else if (choice < 15 || watchers.isEmpty()) {
        Ask ask =
            new Ask(
                STREAMS.get(0),
                STREAMS.get(random.nextInt(4) == 0 ? 0 : 1),
                timeline.anyOf(List.of(0, 20, 20, 300)),
                timeline.anyOf(List.of(0, 0, 50)));
        Range range = timeline.anyOf(List.of(Range.values()));
        JoinWatcher watcher = new JoinWatcher(network, range, ask.sql());
        watchers.put(watcher.subscribeAt(anyClient()), ask);
      } else {
        JoinWatcher moving = timeline.anyOf(List.copyOf(watchers.keySet()));
        moving.subscribeAt(anyClient());
        moving.stopAfter(random.nextBoolean() ? random.nextInt(1, 50) : Integer.MAX_VALUE);
      }
    }

    /** Some reads lack their tag. */
    private void publish(Sensor reader, int count) {
      for (int i = 0; i < count; i++) {
        long second = nextSecond();
        Read read = new Read(reader, reader.published.size(), second, random.nextInt(100));
        Map<String, Object> fields = new HashMap<>(Map.of("n", read.n, "power", read.power));
        if (random.nextInt(20) > 0) {
          String tag = "t" + (random.nextInt(10) == 0 ? 0 : random.nextInt(tags));
          fields.put("tag", tag);
          readsByTag.computeIfAbsent(tag, each -> new ArrayList<>()).add(read);
        }
        reader.publish(Reading.from(fields).at(Instant.ofEpochSecond(read.second)));
      }
    }

    private void check(JoinWatcher watcher, Ask ask) {
      watcher.stopAfter(Integer.MAX_VALUE);
      if (!watcher.isOpen()) {
        watcher.subscribeAt(anyClient());
      }
      network.settle(() -> Optional.of(ask + " is not settled").filter(x -> !watcher.isSettled()));
      Set<Map<String, Object>> allowed = new HashSet<>();
      Set<Map<String, Object>> owed = new HashSet<>();
      for (List<Read> reads : readsByTag.values()) {
        for (Read a : reads) {
          for (Read b : reads) {
            if (ask.pairs(a, b)) {
              allowed.add(Ask.row(a, b));
              if (isOwed(watcher, a) && isOwed(watcher, b)) {
                owed.add(Ask.row(a, b));
              }
            }
          }
        }
      }
      int[] seen = {0};
      Runnable checkNewRows =
          () -> {
            assertThat(watcher.failure).as("NONE_REJECTED").isNull();
            for (; seen[0] < watcher.rows.size(); seen[0]++) {
              Map<String, Object> row = watcher.rows.get(seen[0]);
              assertThat(allowed.remove(row)).as("RIGHT_AND_ONCE: %s gave %s", ask, row).isTrue();
              owed.remove(row);
            }
          };
      network.settle(
          () -> {
            checkNewRows.run();
            return owed.stream()
                .findAny()
                .map(
                    row ->
                        "%s (%s) lacks %s; %s".formatted(ask, watcher.range, row, watcher.notices));
          });
      timeline.runFor(Duration.ofSeconds(5));
      checkNewRows.run();
      pairs.addAndGet(watcher.rows.size());
    }

    /** A one-time query may do without a site that it was told is out of reach. */
    private boolean isOwed(JoinWatcher watcher, Read read) {
      String absent = "'" + read.sensor.site.name + "' is out of reach";
      return switch (watcher.range) {
        case FROM_START -> true;
        case FROM_NOW -> read.n >= watcher.publishedBefore.get(read.sensor);
        case START_TO_NOW ->
            read.n < watcher.acknowledgedBefore.get(read.sensor)
                && watcher.notices.stream().noneMatch(text -> text.startsWith(absent));
      };
    }
  }
}
