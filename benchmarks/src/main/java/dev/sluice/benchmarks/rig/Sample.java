package dev.sluice.benchmarks.rig;

import dev.sluice.readings.Reading;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One reading, as an application holds it. Its numbers are uniform and independent, so they give a
 * compressor nothing but their range: temperature and humidity lie in [0, 100).
 */
public record Sample(
    String device, long timestamp, double temperature, double humidity, double pressure) {
  /** The devices that readings come from. */
  public static final List<String> DEVICES =
      IntStream.range(0, 1000).mapToObj("plant-07/sensor-%04d"::formatted).toList();

  private static final long FIRST_MILLIS = 1_767_225_600_000L;

  /** Returns the same readings for the same seed, a few milliseconds apart. */
  public static List<Sample> generate(int count, long seed) {
    return endless(seed).limit(count).toList();
  }

  /** Returns those readings one by one, for a run that has more than memory could hold. */
  public static Stream<Sample> endless(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return Stream.iterate(after(FIRST_MILLIS, random), last -> after(last.timestamp, random));
  }

  private static Sample after(long lastMillis, SplittableRandom random) {
    long millis = lastMillis + random.nextInt(20);
    return new Sample(
        DEVICES.get(random.nextInt(DEVICES.size())),
        millis,
        random.nextInt(10_000) / 100.0,
        random.nextInt(10_000) / 100.0,
        random.nextInt(95_000, 105_000) / 100.0);
  }

  /** Reads every field of a reading that Sluice delivered. */
  public static Sample of(Reading reading) {
    return new Sample(
        reading.getString("device"),
        reading.getLong("timestamp"),
        reading.getDouble("temperature"),
        reading.getDouble("humidity"),
        reading.getDouble("pressure"));
  }

  /** Returns this as Sluice's SDK takes it. */
  public Reading toReading() {
    return Reading.from(this);
  }
}
