package dev.sluice.predicate.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.eval.RandomSql.Dialect;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DuckDbOracleTest {
  private static final int SEEDS = Integer.getInteger("seeds", 700);
  private static final List<Reading> READINGS = new RandomReadings(1).tidy(150);
  private static final Batch BATCH = RandomReadings.batch(READINGS);
  private static Connection duckDb;

  @BeforeAll
  static void load() throws SQLException {
    duckDb = DriverManager.getConnection("jdbc:duckdb:");
    try (Statement statement = duckDb.createStatement()) {
      statement.execute("SET threads = 1");
      statement.execute(
          "CREATE TABLE r (i BIGINT, j BIGINT, x DOUBLE, m DOUBLE, s TEXT, t TEXT, b BOOLEAN,"
              + " d_number DOUBLE, d_text TEXT, at_time TIMESTAMP)");
    }
    try (PreparedStatement insert =
        duckDb.prepareStatement("INSERT INTO r VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
      for (Reading reading : READINGS) {
        int column = 1;
        for (String field : List.of("i", "j", "x", "m", "s", "t", "b")) {
          insert.setObject(column++, reading.get(field));
        }
        Object drifting = reading.get("d");
        insert.setObject(column++, drifting instanceof Number ? drifting : null);
        insert.setObject(column++, drifting instanceof String ? drifting : null);
        insert.setString(column, reading.time().orElseThrow().toString());
        insert.execute();
      }
    }
  }

  @AfterAll
  static void close() throws SQLException {
    duckDb.close();
  }

  @Test
  void conditionsKeepTheRowsThatDuckDbFindsTrue() throws SQLException {
    int telling = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      String sql = new RandomSql(seed, Dialect.TIDY).condition(3);
      List<Object> truths = oracle(new RandomSql(seed, Dialect.DUCKDB).condition(3));
      for (boolean wanted : new boolean[] {true, false}) {
        assertThat(Answers.rows(Expr.parse((wanted ? "(" : "NOT (") + sql + ")"), BATCH))
            .as("seed %d, rows that are %s: %s", seed, wanted, sql)
            .isEqualTo(rowsWith(wanted, truths));
      }
      telling += truths.contains(true) && truths.contains(false) ? 1 : 0;
    }
    assertThat(telling).isGreaterThan(SEEDS / 2);
  }

  @Test
  void expressionsHaveTheValuesThatDuckDbComputes() throws SQLException {
    for (int seed = 0; seed < SEEDS; seed++) {
      String sql = new RandomSql(seed, Dialect.TIDY).expression(3);
      assertThat(Answers.values(Answers.expression(sql), BATCH))
          .as("seed %d: %s", seed, sql)
          .map(DuckDbOracleTest::oneKindOfNumber)
          .isEqualTo(oracle(new RandomSql(seed, Dialect.DUCKDB).expression(3)));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SUBSTRING(s FROM 2)",
        "SUBSTRING(s FROM 1 FOR 2)",
        "POSITION('a' IN s)",
        "POSITION(t IN s || 'a')",
        "TRIM(BOTH 'a' FROM s)",
        "TRIM(LEADING 'ab' FROM s)",
        "TRIM(TRAILING FROM s || ' ')",
        "TRIM(t FROM s)",
        "character_length(s)",
        "i IS DISTINCT FROM j",
        "s IS NOT DISTINCT FROM t",
        "i IS DISTINCT FROM 1",
        "NOT (s IS NOT DISTINCT FROM 'a')",
        "i IS DISTINCT FROM NULL",
        "NULL IS NOT DISTINCT FROM s",
        "(i > j) IS UNKNOWN",
        "b IS NOT UNKNOWN",
        "CAST(x AS DECIMAL(18, 1))",
        "CAST(x AS DECIMAL(18))",
        "CAST(x * 1e8 AS TEXT)",
        "CAST(CAST(0.00025 AS DOUBLE) AS TEXT)",
        "EXTRACT(YEAR FROM @time) * 1000 + EXTRACT(DOY FROM @time)",
        "EXTRACT(month FROM @time) * 100 + EXTRACT(day FROM @time)",
        "EXTRACT(HOUR FROM @time) * 60 + EXTRACT(MINUTE FROM @time)",
        "date_part('second', @time)",
        "EXTRACT(DOW FROM TIMESTAMP '2026-01-04 23:00:00')"
      })
  void standardSpellingsMeanWhatTheyDoInDuckDbAndPrintAsTheyMean(String sql) throws SQLException {
    Expr expr = Answers.expression(sql);
    assertThat(Answers.values(expr, BATCH))
        .map(DuckDbOracleTest::oneKindOfNumber)
        .isEqualTo(oracle(sql.replace("@time", "at_time")));
    assertThat(Answers.expression(expr.sql())).isEqualTo(expr);
  }

  private static List<Integer> rowsWith(Object value, List<Object> values) {
    return IntStream.range(0, values.size())
        .filter(i -> value.equals(values.get(i)))
        .boxed()
        .toList();
  }

  private static List<Object> oracle(String expression) throws SQLException {
    List<Object> values = new ArrayList<>();
    try (Statement statement = duckDb.createStatement();
        ResultSet rows = statement.executeQuery("SELECT " + expression + " FROM r")) {
      while (rows.next()) {
        values.add(oneKindOfNumber(rows.getObject(1)));
      }
    }
    return values;
  }

  private static Object oneKindOfNumber(Object value) {
    return value instanceof Number number ? (Object) (number.doubleValue() + 0.0) : value;
  }
}
