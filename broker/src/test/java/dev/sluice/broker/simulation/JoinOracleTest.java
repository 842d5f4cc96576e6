package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.gather.JoinOptions.Vectors;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.readings.Reading;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Random joins of random readings at several sites, live and one-time, against DuckDB. */
class JoinOracleTest {
  private static final int SEEDS = 12;
  private static final int QUERIES = 8;
  private static final List<String> FIELDS = List.of("id", "k", "f", "name", "v", "ms");
  private static final List<String> KEYS =
      List.of(
          "a.k = b.k",
          "b.f = a.k",
          "a.name = b.name AND a.k = b.k",
          "lower(a.name) = lower(b.name) AND a.k % 5 = b.k % 5",
          "a.k + 1 = b.f");
  private static final List<String> CONDITIONS =
      List.of(
          "a.v > 30",
          "b.v IS NULL OR b.v < 70",
          "a.v < b.v",
          "a.id <> b.id",
          "NOT (a.name = b.name)",
          "b.name LIKE 'b%'",
          "(a.v < 40 AND b.v > 20) OR (a.name IN ('ann', 'Bob') AND a.v + b.v > 90)",
          "coalesce(a.v, b.v) BETWEEN 10 AND 80",
          "a.f = b.f");

  private final AtomicInteger telling = new AtomicInteger();

  @Test
  void joinsGiveWhatDuckDbGives() {
    Seeds.forEach(
        SEEDS,
        seed -> {
          try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
            compare(seed, duckDb);
          } catch (SQLException e) {
            throw new IllegalStateException(e);
          }
        });
    assertThat(telling).as("answers that have rows").doesNotHaveValue(0);
  }

  private void compare(long seed, Connection duckDb) throws SQLException {
    Simulation network = new Simulation(seed, Simulation.ROOMY);
    Timeline timeline = network.timeline;
    network.joins =
        new JoinOptions(
            List.of(Method.values()).get((int) (seed % 4)),
            seed % 3 == 0 ? Vectors.PAPER : Vectors.TUNED);
    Machine hq = network.machine("hq");
    for (String name : List.of("east", "west")) {
      network.link(network.machine(name), timeline.anyOf(List.of(hq, network.machines.get(0))), 1);
    }
    network.link(network.at("east"), network.at("west"), timeline.anyOf(List.of(1, 5)));
    network.converge();
    network.machines.forEach(m -> List.of("r", "s").forEach(name -> network.sensor(m, name)));

    Map<String, String> queries = new LinkedHashMap<>();
    while (queries.size() < QUERIES) {
      addQuery(timeline, queries);
    }
    List<JoinWatcher> watchers = new ArrayList<>();
    queries
        .keySet()
        .forEach(sql -> watchers.add(JoinWatcher.open(network, "hq", Range.FROM_NOW, sql)));
    for (int i = 0; i < 20; i++) {
      publish(timeline.anyOf(network.sensors), timeline.random);
      timeline.runFor(Duration.ofMillis(timeline.random.nextInt(300)));
    }
    queries
        .keySet()
        .forEach(sql -> watchers.add(JoinWatcher.open(network, "east", Range.START_TO_NOW, sql)));
    timeline.runFor(Duration.ofSeconds(10));

    load(duckDb, network.sensors);
    for (JoinWatcher watcher : watchers) {
      List<Map<String, Object>> wanted = ask(duckDb, queries.get(watcher.sql));
      assertThat(counted(watcher.rows))
          .as("%s: %s", watcher.range, watcher.sql)
          .isEqualTo(counted(wanted));
      telling.addAndGet(wanted.isEmpty() ? 0 : 1);
    }
  }

  /** Adds a join, with the same in DuckDB's words. */
  private static void addQuery(Timeline timeline, Map<String, String> queries) {
    String from =
        "SELECT a.id AS x, b.id AS y, a.v - b.v AS gap, b.name AS name FROM r a JOIN %s b"
            .formatted(timeline.anyOf(List.of("r", "s", "s")));
    String on = timeline.anyOf(KEYS);
    on += timeline.random.nextInt(3) == 0 ? " AND (" + timeline.anyOf(CONDITIONS) + ")" : "";
    String where = timeline.random.nextBoolean() ? timeline.anyOf(CONDITIONS) : "TRUE";
    int millis = timeline.anyOf(List.of(0, 500, 3_000, 3_600_000));
    queries.put(
        "%s WITHIN %d MILLISECONDS ON %s WHERE %s".formatted(from, millis, on, where),
        "%s ON %s WHERE (%s) AND abs(a.ms - b.ms) <= %d".formatted(from, on, where, millis));
  }

  /** Times fall on a grid, so that many pairs lie just on the bound, and on both sides of 1970. */
  private static void publish(Sensor sensor, SplittableRandom random) {
    for (int i = random.nextInt(1, 50); i > 0; i--) {
      long millis = 250 * random.nextLong(-20, 20);
      Map<String, Object> fields = new HashMap<>();
      fields.put("k", random.nextLong(30));
      fields.put("f", random.nextInt(60) / 2.0);
      fields.put("name", List.of("ann", "Ann", "bob", "Bob").get(random.nextInt(4)));
      fields.put("v", random.nextLong(100));
      fields.remove(FIELDS.get(random.nextInt(FIELDS.size())));
      fields.put("id", random.nextLong());
      fields.put("ms", millis);
      sensor.publish(Reading.from(fields).at(Instant.ofEpochMilli(millis)));
    }
  }

  private static void load(Connection duckDb, List<Sensor> sensors) throws SQLException {
    try (Statement statement = duckDb.createStatement()) {
      statement.execute("SET threads = 1");
      statement.execute(
          "CREATE TABLE r (id BIGINT, k BIGINT, f DOUBLE, name TEXT, v BIGINT, ms BIGINT)");
      statement.execute("CREATE TABLE s AS FROM r");
    }
    for (Sensor sensor : sensors.stream().filter(each -> !each.published.isEmpty()).toList()) {
      String rows =
          sensor.published.stream().map(row -> "(?,?,?,?,?,?)").collect(Collectors.joining(","));
      try (PreparedStatement insert =
          duckDb.prepareStatement("INSERT INTO " + sensor.stream + " VALUES " + rows)) {
        int parameter = 1;
        for (Map<String, Object> reading : sensor.published) {
          for (String field : FIELDS) {
            insert.setObject(parameter++, reading.get(field));
          }
        }
        insert.execute();
      }
    }
  }

  private static List<Map<String, Object>> ask(Connection duckDb, String sql) throws SQLException {
    List<Map<String, Object>> rows = new ArrayList<>();
    try (Statement statement = duckDb.createStatement();
        ResultSet results = statement.executeQuery(sql)) {
      while (results.next()) {
        Map<String, Object> row = new HashMap<>();
        for (String output : List.of("x", "y", "gap", "name")) {
          Object value = results.getObject(output);
          row.compute(output, (name, old) -> value);
        }
        rows.add(row);
      }
    }
    return rows;
  }

  private static Map<Map<String, Object>, Long> counted(List<Map<String, Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }
}
