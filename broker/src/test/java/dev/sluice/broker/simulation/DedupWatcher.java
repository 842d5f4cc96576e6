package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A DEDUP subscription and its oracle. Any order of the origins is right, so it checks what all
 * right answers share: no two rows of a key lie within the span, and every reading that is left out
 * lies within the span of a row.
 */
final class DedupWatcher extends OperatorWatcher<DedupWatcher> {
  static final String STREAM = "reads";

  private final List<Sensor> sensors;
  private final long spanSeconds;
  private final long leastPower;
  private final Map<Object, NavigableSet<Long>> keptTimes = new HashMap<>();
  private final Map<Object, Long> last = new HashMap<>();
  private final Set<Map<String, Object>> had = new HashSet<>();

  /** Wants readings of at least some power. The suffix follows the span in the query. */
  DedupWatcher(Simulation network, Range range, long spanSeconds, long leastPower, String suffix) {
    super(
        network,
        range,
        "SELECT * FROM %s WHERE power >= %d DEDUP BY tag WITHIN %d SECONDS %s"
            .formatted(STREAM, leastPower, spanSeconds, suffix));
    this.sensors = network.sensors;
    this.spanSeconds = spanSeconds;
    this.leastPower = leastPower;
  }

  @Override
  DedupWatcher self() {
    return this;
  }

  /** Publishes a read of a tag, which may be null, at a time. */
  static void read(Sensor sensor, Object tag, long second, long power) {
    Map<String, Object> fields = new HashMap<>();
    fields.put("site", sensor.site.name);
    fields.put("n", (long) sensor.published.size());
    fields.put("second", second);
    fields.put("power", power);
    if (tag != null) {
      fields.put("tag", tag);
    }
    sensor.publish(Reading.from(fields).at(Instant.ofEpochSecond(second)));
  }

  /** Returns whether it has been told that verdicts could not be repeated exactly. */
  boolean isExcused() {
    return notices.stream().anyMatch(text -> text.startsWith("DEDUP "));
  }

  @Override
  void onRow(Reading reading, Map<String, Object> row) {
    long n = (Long) row.get("n");
    Sensor sensor =
        sensors.stream()
            .filter(each -> isMine(each) && each.site.name.equals(row.get("site")))
            .findAny()
            .orElseThrow();
    if (!row.equals(sensor.published.get((int) n)) || !wants(row)) {
      throw new AssertionError("RIGHT: " + sql + " gave " + row);
    } else if (n <= last.getOrDefault(sensor, -1L)) {
      throw new AssertionError("ONCE_IN_ORDER: " + row + " came after " + last.get(sensor));
    } else if (isNearARow(row) && !isExcused()) {
      throw new AssertionError("NO_REPEAT: " + sql + " gave " + row);
    }
    last.put(sensor, n);
    had.add(row);
    keptTimes.computeIfAbsent(row.get("tag"), tag -> new TreeSet<>()).add((Long) row.get("second"));
  }

  private static boolean isMine(Sensor sensor) {
    return sensor.stream.equals(STREAM);
  }

  private boolean wants(Map<String, Object> reading) {
    return (Long) reading.get("power") >= leastPower;
  }

  private boolean isNearARow(Map<String, Object> reading) {
    long second = (Long) reading.get("second");
    NavigableSet<Long> times =
        reading.containsKey("tag") ? keptTimes.get(reading.get("tag")) : null;
    return times != null
        && !times.subSet(second - spanSeconds, true, second + spanSeconds, true).isEmpty();
  }

  /** Returns what it still lacks of the whole answer, or null if nothing. */
  String lacks() {
    assertThat(failure).as("NONE_REJECTED").isNull();
    if (!inForce || (range == Range.START_TO_NOW && !ended)) {
      return sql + (inForce ? " has not ended" : " is not in force");
    }
    for (Sensor sensor : sensors) {
      int from = range == Range.FROM_NOW ? publishedBefore.getOrDefault(sensor, 0) : 0;
      int to =
          range == Range.START_TO_NOW ? acknowledgedBefore.get(sensor) : sensor.published.size();
      for (int n = from; isMine(sensor) && n < to && !isDoneWithout(sensor); n++) {
        Map<String, Object> reading = sensor.published.get(n);
        // Whatever was forgotten, a reading without a key repeats nothing.
        boolean excused = isExcused() && reading.containsKey("tag");
        if (wants(reading) && !had.contains(reading) && !isNearARow(reading) && !excused) {
          return "%s (%s) lacks %s; it was told %s".formatted(sql, range, reading, notices);
        }
      }
    }
    return null;
  }

  /** A one-time query may do without a site that it was told is out of reach. */
  private boolean isDoneWithout(Sensor sensor) {
    String told = "'" + sensor.site.name + "' is out of reach";
    return range == Range.START_TO_NOW && notices.stream().anyMatch(text -> text.startsWith(told));
  }

  /** Runs the network until this has its whole answer. */
  DedupWatcher settle(Simulation network) {
    network.settle();
    network.settle(() -> Optional.ofNullable(lacks()));
    return this;
  }
}
