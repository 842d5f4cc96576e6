package dev.sluice.benchmarks.wide;

import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * A query over readings in which each of 1,000 devices reports once a second.
 *
 * @param sql with {@code STREAM} for the stream's name
 * @param rows how many it gives over so many readings, worked out in plain Java
 */
record Feature(String name, String sql, IntToLongFunction rows) {
  private static final int DEVICES = 1000;
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  static final List<Feature> ALL =
      List.of(
          new Feature("everything", "SELECT * FROM STREAM", size -> size),
          new Feature("filter", "SELECT * FROM STREAM WHERE level > 89", where(n -> level(n) > 89)),
          new Feature(
              "LIKE",
              "SELECT device, note FROM STREAM WHERE note LIKE '%valve 7_ stuck%'",
              where(n -> level(n) / 10 == 7)),
          new Feature(
              "nested",
              "SELECT device, motor.amps[2] AS amps FROM STREAM WHERE motor.amps[2] < 10",
              where(n -> level(n) < 10)),
          new Feature(
              "geofence",
              "SELECT device FROM STREAM WHERE ST_Contains('POLYGON((-1 0, 9.5 0, 9.5 50, -1 60, -1 0))', level, lat)",
              where(n -> level(n) < 10)),
          new Feature(
              "window",
              "SELECT device, avg(level) AS mean FROM STREAM WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY device HAVING count(*) = 10",
              size -> size / (10L * DEVICES) * DEVICES),
          new Feature(
              "join",
              "SELECT a.device, b.level FROM STREAM a JOIN STREAM b WITHIN 1 MINUTE ON a.n = b.n WHERE a.level > 89",
              where(n -> level(n) > 89)),
          new Feature(
              "DEDUP",
              "SELECT n FROM STREAM DEDUP BY device WITHIN 9 SECONDS",
              where(n -> n / DEVICES % 10 == 0)));

  static Reading reading(int n) {
    return Reading.of(
            "n",
            n,
            "device",
            "pump-" + n % DEVICES,
            "level",
            level(n),
            "lat",
            40 + n % 7 / 8.0,
            "note",
            "the valve " + level(n) + " stuck twice",
            "motor",
            Map.of("amps", List.of(n % 13, level(n))))
        .at(START.plusSeconds(n / DEVICES));
  }

  private static int level(int n) {
    return (int) (n * 7919L % 10_007 % 100);
  }

  private static IntToLongFunction where(IntPredicate wanted) {
    return size -> IntStream.range(0, size).filter(wanted).count();
  }
}
