package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.readings.Reading;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Windows in {@link Storm}s: revisions always rise, and the last rows are the answer. */
class WindowStormTest {
  private static final int SEEDS = 24;
  private static final int STEPS = 120;
  private static final String STREAM = "w";
  private static final long YEAR_MILLIS = Duration.ofDays(365).toMillis();

  @Test
  void theLastRowOfEachWindowAndKeyIsTheAnswer() {
    Seeds.forEach(SEEDS, seed -> new Run(new Storm(seed)).run());
  }

  @Test
  void soItIsWhenTheSitesAreEdges() {
    Seeds.forEach(6, seed -> new Run(new Storm(seed, Storm.Cast.EDGES)).run());
  }

  /** A query, and its answer in plain Java. Few shapes, so that many queries share panes. */
  private record Shape(
      long sizeSeconds, long advanceSeconds, long least, boolean sums, boolean hasHaving) {
    static Shape any(Timeline timeline) {
      long advance = timeline.anyOf(List.of(2, 3, 10, 60));
      SplittableRandom random = timeline.random;
      return new Shape(
          advance * timeline.anyOf(List.of(1, 1, 3)),
          advance,
          timeline.anyOf(List.of(0, 0, 0, 50)),
          random.nextBoolean(),
          random.nextBoolean());
    }

    String sql() {
      return ("SELECT tag AS k, count(*) AS n, %s AS v FROM %s WINDOW HOPPING (SIZE %d SECONDS,"
              + " ADVANCE BY %d SECONDS) WHERE b >= %d GROUP BY tag %s")
          .formatted(
              sums ? "sum(b)" : "max(b)",
              STREAM,
              sizeSeconds,
              advanceSeconds,
              least,
              hasHaving ? "HAVING n % 3 > 0" : "");
    }

    Map<List<Object>, Map<String, Object>> answer(List<Map<String, Object>> readings) {
      Map<List<Object>, List<Double>> groups = new HashMap<>();
      for (Map<String, Object> reading : readings) {
        long millis = (long) reading.get("millis");
        long start = millis - Math.floorMod(millis, 1000 * advanceSeconds);
        for (; start + 1000 * sizeSeconds > millis; start -= 1000 * advanceSeconds) {
          if ((double) reading.get("b") >= least) {
            groups
                .computeIfAbsent(Arrays.asList(start, reading.get("tag")), k -> new ArrayList<>())
                .add((Double) reading.get("b"));
          }
        }
      }
      Map<List<Object>, Map<String, Object>> answer = new HashMap<>();
      groups.values().removeIf(values -> hasHaving && values.size() % 3 == 0);
      groups.forEach(
          (key, values) -> answer.put(key, Map.of("n", (long) values.size(), "v", fold(values))));
      return answer;
    }

    private double fold(List<Double> values) {
      return sums
          ? values.stream().map(BigDecimal::new).reduce(BigDecimal::add).orElseThrow().doubleValue()
          : values.stream().max(Double::compare).orElseThrow();
    }
  }

  private static final class Run extends OperatorStorm {
    private final Map<WindowWatcher, Shape> watchers = new LinkedHashMap<>();
    private final Map<WindowWatcher, Map<Sensor, Integer>> ackedBefore = new HashMap<>();
    private final int tags;

    Run(Storm storm) {
      super(storm);
      tags = timeline.anyOf(List.of(2, 5, 200));
    }

    void run() {
      weather(STEPS);
      for (WindowWatcher watcher : watchers.keySet()) {
        watcher.stopAfter(Integer.MAX_VALUE);
        if (!watcher.isOpen()) {
          watcher.subscribeAt(anyClient());
        }
        watcher.await(() -> watcher.inForce);
      }
      timeline.runFor(Duration.ofMinutes(3));
      sensors.forEach(sensor -> publish(sensor, 20));
      timeline.runFor(Duration.ofMinutes(4));
      network.settle(
          () -> watchers.keySet().stream().map(this::lacks).filter(Objects::nonNull).findFirst());

      watchers.keySet().forEach(WindowWatcher::cancel);
      timeline.runFor(Duration.ofMinutes(1));
      for (int waits = 0; waits < 20 && !isAllGivenBack(); waits++) {
        timeline.runFor(Duration.ofMinutes(10));
      }
      assertThat(isAllGivenBack()).as("NO_PANES_OUTLIVE_THEIR_QUERIES").isTrue();
    }

    private boolean isAllGivenBack() {
      return network.machines.stream()
          .allMatch(m -> m.status().getFlowsCount() == 0 && m.counter("window_state_bytes") == 0);
    }

    @Override
    void equip() {
      scatterSensors(STREAM);
      for (Machine machine : network.machines) {
        if (random.nextInt(6) == 0) {
          machine.setClockError(Duration.ofSeconds(random.nextInt(-30, 30)));
        }
      }
    }

    @Override
    void work() {
      int choice = random.nextInt(20);
      if (choice < 13) {
        publish(timeline.anyOf(sensors), random.nextInt(1, random.nextInt(12) == 0 ? 300 : 20));
      } else if (choice < 15 || watchers.isEmpty()) {
        Shape shape = Shape.any(timeline);
        WindowWatcher watcher =
            new WindowWatcher(network, timeline.anyOf(List.of(Range.values())), shape.sql());
        Map<Sensor, Integer> acked = new HashMap<>();
        sensors.forEach(sensor -> acked.put(sensor, sensor.acknowledged()));
        ackedBefore.put(watcher, acked);
        watchers.put(watcher.subscribeAt(anyClient()), shape);
      } else if (choice < 17) {
        timeline.anyOf(List.copyOf(watchers.keySet())).stopAfter(random.nextInt(1, 30));
      } else {
        timeline.anyOf(List.copyOf(watchers.keySet())).subscribeAt(anyClient());
      }
    }

    /** Most readings are on time; some are late, lack their tag, or are from a clock years off. */
    private void publish(Sensor sensor, int count) {
      boolean strays = random.nextInt(3) == 0;
      for (int i = 0; i < count; i++) {
        long error =
            switch (strays ? random.nextInt(20) : -1) {
              case 0 -> 10 * YEAR_MILLIS;
              case 1 -> -70 * YEAR_MILLIS;
              case 2, 3 -> -random.nextInt(200_000);
              default -> -random.nextInt(1000);
            };
        long millis = nowMillis() + error;
        Map<String, Object> fields = new HashMap<>();
        fields.put("millis", millis);
        fields.put("b", random.nextInt(1000) / 10.0);
        if (random.nextInt(20) > 0) {
          fields.put("tag", "t" + random.nextInt(tags));
        }
        sensor.publish(Reading.from(fields).at(Instant.ofEpochMilli(millis)));
      }
    }

    private long nowMillis() {
      return (Life.START_NANOS + timeline.nanos()) / 1_000_000;
    }

    /** Returns how a subscriber's rows differ from the answer, or null if they do not. */
    private String lacks(WindowWatcher watcher) {
      assertThat(watcher.failure).as("NONE_REJECTED").isNull();
      boolean oneTime = watcher.range == Range.START_TO_NOW;
      if (oneTime && (!watcher.ended || watcher.incomplete)) {
        return watcher.ended ? null : watcher.sql + " has not ended";
      }
      List<Map<String, Object>> readings = new ArrayList<>();
      for (Sensor sensor : sensors) {
        long[] extent = watcher.extents().getOrDefault(sensor.site.name, new long[2]);
        int to = oneTime ? (int) extent[1] : sensor.published.size();
        if (oneTime && watcher.notices.isEmpty()) {
          assertThat(to)
              .as("HOLDS_WHAT_WAS_ACKED")
              .isGreaterThanOrEqualTo(ackedBefore.get(watcher).get(sensor));
        }
        int from = watcher.range == Range.FROM_NOW ? (int) extent[0] : 0;
        readings.addAll(sensor.published.subList(from, to));
      }
      Map<List<Object>, Map<String, Object>> wanted = watchers.get(watcher).answer(readings);
      wanted.keySet().removeIf(key -> !oneTime && (long) key.get(0) > nowMillis());
      return difference(wanted, watcher.answer())
          .map(text -> "%s (%s): %s".formatted(watcher.sql, watcher.range, text))
          .orElse(null);
    }

    private static Optional<String> difference(
        Map<List<Object>, ?> wanted, Map<List<Object>, ?> got) {
      return Stream.concat(wanted.keySet().stream(), got.keySet().stream())
          .filter(key -> !Objects.equals(wanted.get(key), got.get(key)))
          .findFirst()
          .map(key -> "%s is %s, not %s".formatted(key, got.get(key), wanted.get(key)));
    }
  }
}
