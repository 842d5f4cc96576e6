package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.readings.Reading;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/** Random window queries against DuckDB, over readings shuffled and dealt to several sites. */
class WindowOracleTest {
  private static final int SEEDS = 16;
  private static final int READINGS = 300;
  private static final int QUERIES = 6;

  /**
   * The same thing said to Sluice and to DuckDB, whose {@code d} holds the numbers of {@code any}.
   */
  private record Both(String sluice, String duckDb) {
    static Both same(String sql) {
      return new Both(sql, sql);
    }
  }

  private static final List<Both> OUTPUTS =
      List.of(
          Both.same("count(*)"),
          Both.same("count(s)"),
          Both.same("sum(i)"),
          Both.same("sum(x)"),
          Both.same("avg(x * 2 + i)"),
          Both.same("max(x) - min(i)"),
          Both.same("stddev(x)"),
          Both.same("stddev(i)"),
          Both.same("sum(CASE WHEN x > 0 THEN 1 ELSE 0 END) / count(*)"),
          Both.same("coalesce(min(x), 99)"),
          new Both("avg(any)", "avg(d)"),
          new Both("max(any)", "max(d)"),
          new Both("count(any)", "count(has_any)"),
          new Both("first(s)", "arg_min(s, t)"),
          new Both("last(x)", "arg_max(x, t)"),
          new Both("CAST(max(@time) AS NUMBER)", "max(t) / 1000"),
          new Both("CAST(@window_end AS NUMBER)", "any_value(finish) / 1000"));
  private static final List<Both> KEYS =
      List.of(
          new Both("", ""),
          Both.same("s"),
          Both.same("i > 0"),
          Both.same("whole"),
          Both.same("length(s)"));
  private static final List<String> FILTERS =
      List.of("TRUE", "TRUE", "x > -20", "s <> 'a' OR i < 0");
  private static final List<String> HAVINGS =
      List.of("TRUE", "TRUE", "count(*) > 2", "count(*) % 2 = 1", "min(x) > -30 AND sum(i) < 50");

  @Test
  void liveReplayedAndOneTimeQueriesEndWithTheRowsThatDuckDbComputes() {
    Seeds.forEach(
        SEEDS,
        seed -> {
          try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
              Statement statement = duckDb.createStatement()) {
            statement.execute("SET threads = 1");
            run(seed, statement);
          } catch (SQLException e) {
            throw new AssertionError(e);
          }
        });
  }

  private static void run(long seed, Statement duckDb) throws SQLException {
    Storm storm = new Storm(seed);
    storm.build();
    Simulation network = storm.network;
    Timeline timeline = network.timeline;
    List<Sensor> sensors = network.machines.stream().map(m -> network.sensor(m, "r")).toList();
    List<Reading> readings = load(duckDb, timeline.random);
    List<Both> queries = new ArrayList<>();
    List<WindowWatcher> watchers = new ArrayList<>();
    for (int i = 0; i < QUERIES; i++) {
      queries.add(anyQuery(timeline));
      watchers.add(watch(network, Range.FROM_NOW, queries.get(i)));
    }
    Collections.shuffle(readings, new Random(seed));
    for (Reading reading : readings) {
      timeline.anyOf(sensors).publish(reading);
      if (timeline.random.nextInt(40) == 0) {
        timeline.runFor(Duration.ofSeconds(timeline.random.nextInt(4)));
      }
    }
    network.settle();
    queries.forEach(query -> watchers.add(watch(network, Range.FROM_START, query)));
    queries.forEach(query -> watchers.add(watch(network, Range.START_TO_NOW, query)));
    timeline.runFor(Duration.ofMinutes(5));
    for (int i = 0; i < QUERIES; i++) {
      var live = watchers.get(i).answer();
      compare(live, answer(duckDb, queries.get(i).duckDb), queries.get(i).sluice);
      for (WindowWatcher later :
          List.of(watchers.get(QUERIES + i), watchers.get(2 * QUERIES + i))) {
        assertThat(later.answer()).as("to the last bit: %s", later.sql).isEqualTo(live);
        assertThat(later.column("@revision")).allMatch(Long.valueOf(0)::equals);
      }
    }
  }

  private static WindowWatcher watch(Simulation network, Range range, Both query) {
    String broker = network.timeline.anyOf(network.machines).name;
    return WindowWatcher.at(network, broker, range, query.sluice);
  }

  /** Makes readings with distinct times on both sides of the epoch, and gives them to DuckDB. */
  private static List<Reading> load(Statement duckDb, SplittableRandom random) throws SQLException {
    duckDb.execute(
        "CREATE TABLE r (t BIGINT, i BIGINT, x DOUBLE, s TEXT, whole BIGINT, d DOUBLE, has_any INT)");
    StringJoiner insert = new StringJoiner(", ", "INSERT INTO r VALUES ", "");
    List<Reading> readings = new ArrayList<>();
    for (long t = -60_000; readings.size() < READINGS; t += random.nextBoolean() ? 500 : 1) {
      Long i = random.nextInt(6) == 0 ? null : random.nextLong(-50, 50);
      Double x = random.nextInt(6) == 0 ? null : random.nextInt(-5000, 5000) / 100.0;
      String s = random.nextInt(6) == 0 ? null : List.of("a", "b", "cc").get(random.nextInt(3));
      long whole = random.nextInt(3);
      Object any = Arrays.<Object>asList(i, x, s, true).get(random.nextInt(4));
      Object wholeEitherWay = random.nextBoolean() ? (Object) whole : (Object) (double) whole;
      readings.add(
          Reading.of("i", i, "x", x, "s", s, "whole", wholeEitherWay, "any", any)
              .at(Instant.ofEpochMilli(t)));
      insert.add(
          "(%s, %s, %s, %s, %s, %s, %s)"
              .formatted(
                  t,
                  i,
                  x,
                  s == null ? null : "'" + s + "'",
                  whole,
                  any instanceof Number ? any : null,
                  any == null ? null : 1));
    }
    duckDb.execute(insert.toString());
    return readings;
  }

  private static Both anyQuery(Timeline timeline) {
    long advance = timeline.anyOf(List.of(1500, 4000, 10_000, 60_000));
    long size = advance + timeline.anyOf(List.of(0L, 0L, advance, 2500L));
    Both key = timeline.anyOf(KEYS);
    boolean grouped = !key.sluice.isEmpty();
    StringJoiner ours = new StringJoiner(", ").add((grouped ? key.sluice : "NULL") + " AS k");
    StringJoiner theirs = new StringJoiner(", ").add((grouped ? key.duckDb : "NULL") + " AS k");
    for (int i = timeline.random.nextInt(4); i >= 0; i--) {
      Both output = timeline.anyOf(OUTPUTS);
      ours.add(output.sluice + " AS v" + i);
      theirs.add(output.duckDb + " AS v" + i);
    }
    String where = timeline.anyOf(FILTERS);
    String having = timeline.anyOf(HAVINGS);
    String window =
        size == advance
            ? "TUMBLING (SIZE %d MILLISECONDS)".formatted(size)
            : "HOPPING (SIZE %d MILLISECONDS, ADVANCE BY %d MILLISECONDS)".formatted(size, advance);
    return new Both(
        "SELECT %s FROM r WINDOW %s WHERE %s %s HAVING %s"
            .formatted(ours, window, where, grouped ? "GROUP BY " + key.sluice : "", having),
        """
        SELECT start, %s FROM r JOIN
          (SELECT range * %d AS start, start + %d AS finish FROM range(-100, 100))
          ON t >= start AND t < finish
        WHERE %s GROUP BY start, k HAVING %s"""
            .formatted(theirs, advance, size, where, having));
  }

  private static Map<List<Object>, Map<String, Object>> answer(Statement duckDb, String sql)
      throws SQLException {
    Map<List<Object>, Map<String, Object>> answer = new HashMap<>();
    try (ResultSet rows = duckDb.executeQuery(sql)) {
      while (rows.next()) {
        Map<String, Object> row = new HashMap<>();
        for (int i = 3; i <= rows.getMetaData().getColumnCount(); i++) {
          if (rows.getObject(i) != null) {
            row.put(rows.getMetaData().getColumnLabel(i), rows.getObject(i));
          }
        }
        answer.put(Arrays.asList(rows.getLong(1), rows.getObject(2)), row);
      }
    }
    return answer;
  }

  private static void compare(
      Map<List<Object>, Map<String, Object>> got,
      Map<List<Object>, Map<String, Object>> wanted,
      String sql) {
    assertThat(got.keySet()).as(sql).isEqualTo(wanted.keySet());
    wanted.forEach(
        (key, row) -> {
          assertThat(got.get(key).keySet()).as("%s: %s", sql, key).isEqualTo(row.keySet());
          row.forEach(
              (name, value) -> {
                Object ours = got.get(key).get(name);
                if (value instanceof Number number) {
                  assertThat(((Number) ours).doubleValue())
                      .as("%s: %s of %s", sql, name, key)
                      .isCloseTo(number.doubleValue(), within(1e-9));
                } else {
                  assertThat(ours).as("%s: %s of %s", sql, name, key).isEqualTo(value);
                }
              });
        });
  }
}
