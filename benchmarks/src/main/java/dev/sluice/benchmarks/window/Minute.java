package dev.sluice.benchmarks.window;

import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A minute in which each device reports once a second, published over and over with later times;
 * and the check of the means that come back.
 */
final class Minute {
  static final long MILLIS = 60_000;

  private static final int READINGS_PER_DEVICE = 60;
  private static final int DEVICES = Sample.DEVICES.size();
  private static final double TOLERANCE = 1e-9;

  final List<Sample> samples = new ArrayList<>();

  // Kafka deletes records older than a week, and refuses those from the future.
  private final long firstMillis =
      Instant.now().minus(Duration.ofDays(6)).truncatedTo(ChronoUnit.MINUTES).toEpochMilli();
  private final Map<String, Integer> deviceNumbers = new HashMap<>();
  private final double[] means = new double[DEVICES];
  private final BitSet whole = new BitSet();
  private final AtomicLong wholeCount = new AtomicLong();
  private volatile @Nullable String fault;

  Minute() {
    for (Sample drawn : Sample.generate(DEVICES * READINGS_PER_DEVICE, 1)) {
      int number = samples.size() % DEVICES;
      String device = Sample.DEVICES.get(number);
      deviceNumbers.put(device, number);
      means[number] += drawn.temperature() / READINGS_PER_DEVICE;
      samples.add(
          new Sample(
              device, drawn.timestamp(), drawn.temperature(), drawn.humidity(), drawn.pressure()));
    }
  }

  /** Returns the time of a reading when the minute is published for the nth time. */
  long timeMillis(long lap, int index) {
    return firstMillis + lap * MILLIS + index * MILLIS / samples.size();
  }

  /** Takes a result, which may be of part of a window. One thread calls this. */
  void onMean(long startMillis, String device, long count, double mean) {
    int number = deviceNumbers.getOrDefault(device, 0);
    int slot = Math.toIntExact((startMillis - firstMillis) / MILLIS * DEVICES + number);
    if (count > READINGS_PER_DEVICE
        || (count == READINGS_PER_DEVICE && Math.abs(mean - means[number]) > TOLERANCE)) {
      fault = "%s has the mean %s of %d readings".formatted(device, mean, count);
    } else if (count == READINGS_PER_DEVICE && !whole.get(slot)) {
      whole.set(slot);
      wholeCount.incrementAndGet();
    }
  }

  /** Returns once every device's mean of each of so many laps has come, and was right. */
  void await(long laps) throws Exception {
    Rig.await("the means", () -> fault != null || wholeCount.get() == laps * DEVICES);
    if (fault != null) {
      throw new IllegalStateException(fault);
    }
  }
}
