package dev.sluice.benchmarks.wide;

import dev.sluice.readings.Reading;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * A query over readings in which each of 1,000 devices reports once a second, and its answer in
 * plain Java.
 *
 * @param sql with {@code STREAM} for what it reads
 * @param yields whether the reading with a number leads to a row
 * @param row that row
 */
record Feature(String name, String sql, IntPredicate yields, IntFunction<Reading> row) {
  /** The field that holds a reading's time. */
  static final String TIME = "at";

  private static final int DEVICES = 1000;
  private static final int SPAN_SECONDS = 10;
  private static final long START_SECONDS = 1_767_225_600;

  static final Feature EVERYTHING =
      new Feature("everything", "SELECT * FROM STREAM", n -> true, Feature::reading);

  static final List<Feature> ALL =
      List.of(
          EVERYTHING,
          new Feature(
              "filter",
              "SELECT * FROM STREAM WHERE level > 89",
              n -> level(n) > 89,
              Feature::reading),
          new Feature(
              "LIKE",
              "SELECT n, note FROM STREAM WHERE note LIKE '%valve 7_ stuck%'",
              n -> level(n) / 10 == 7,
              n -> Reading.of("n", n, "note", note(n))),
          new Feature(
              "nested",
              "SELECT n, motor.amps[2] AS amps FROM STREAM WHERE motor.amps[2] < 10",
              n -> level(n) < 10,
              n -> Reading.of("n", n, "amps", level(n))),
          new Feature(
              "geofence",
              "SELECT n FROM STREAM WHERE ST_Contains("
                  + "'POLYGON((-1 0, 9.5 0, 9.5 50, -1 60, -1 0))', level, lat)",
              n -> level(n) < 10,
              n -> Reading.of("n", n)),
          new Feature(
              "window",
              "SELECT device, sum(level) AS total FROM STREAM WINDOW TUMBLING (SIZE 10 SECONDS)"
                  + " GROUP BY device HAVING count(*) = 10",
              Feature::startsSpan,
              n -> Reading.of("device", device(n), "total", totalFrom(n))),
          new Feature(
              "join",
              "SELECT a.n AS n, b.device AS device FROM STREAM a JOIN STREAM b WITHIN 1 MINUTE"
                  + " ON a.n = b.n WHERE a.level > 89",
              n -> level(n) > 89,
              n -> Reading.of("n", n, "device", device(n))),
          new Feature(
              "DEDUP",
              "SELECT n FROM STREAM DEDUP BY device WITHIN 9 SECONDS",
              Feature::startsSpan,
              n -> Reading.of("n", n)));

  /** Returns the rows that so many readings give, a multiple of 10,000. */
  List<Reading> rows(int readings) {
    return IntStream.range(0, readings).filter(yields).mapToObj(row).toList();
  }

  String over(String source) {
    return sql.replace("STREAM", source);
  }

  private static Reading reading(int n) {
    return Reading.from(
        Map.of(
            "n",
            n,
            TIME,
            START_SECONDS + n / DEVICES,
            "device",
            device(n),
            "level",
            level(n),
            "lat",
            40.0625 + n % 7 / 8.0,
            "note",
            note(n),
            "motor",
            Map.of("amps", List.of(n % 13, level(n)))));
  }

  private static String device(int n) {
    return "pump-" + n % DEVICES;
  }

  private static String note(int n) {
    return "the valve " + level(n) + " stuck twice";
  }

  private static int level(int n) {
    return (int) (n * 7919L % 10_007 % 100);
  }

  private static boolean startsSpan(int n) {
    return n / DEVICES % SPAN_SECONDS == 0;
  }

  private static int totalFrom(int n) {
    return IntStream.range(0, SPAN_SECONDS).map(second -> level(n + second * DEVICES)).sum();
  }
}
