package dev.sluice.predicate.eval;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Provenance;
import dev.sluice.readings.Reading;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Sluice decides where SQL engines differ, or have no say. */
class MeaningTest {
  private static Batch v(Object... values) {
    return Batch.of(Arrays.stream(values).map(value -> Reading.of("v", value)).toList());
  }

  private static List<Integer> rows(String condition, Batch batch) {
    return Answers.rows(Expr.parse(condition), batch);
  }

  private static List<Object> values(String expr, Batch batch) {
    return Answers.values(Answers.expression(expr), batch);
  }

  @Test
  void aValueOfAnotherKindIsUnknownAlsoUnderNot() {
    Batch drifting = v(3, "err", List.of(1, 2), 9.5, null, true, new byte[] {9});
    assertThat(rows("v > 5", drifting)).containsExactly(3);
    assertThat(rows("NOT v > 5", drifting)).containsExactly(0);
    assertThat(rows("v NOT LIKE 'x%'", drifting)).containsExactly(1);
    assertThat(rows("v IN (3.0, 'err')", drifting)).containsExactly(0, 1);
    assertThat(rows("v NOT IN (4, 'x')", drifting)).isEmpty();
    assertThat(rows("v", drifting)).containsExactly(5);
    assertThat(rows("NOT v", drifting)).isEmpty();
    assertThat(rows("v = v", drifting)).containsExactly(0, 1, 3, 5);
    assertThat(rows("v IS NULL AND missing IS NULL", drifting)).containsExactly(4);
  }

  @Test
  void integersAndDoublesCompareAsTheirExactValuesDo() {
    List<Object> numbers = new ArrayList<>(RandomReadings.EXTREMES);
    numbers.addAll(
        List.of(0L, 0.0, 7L, 7.0, -2L, -2.5, -3L, Double.MIN_VALUE, -1e308, -(1L << 53) - 1));
    Batch batch = v(numbers.toArray());
    for (Object bound : numbers) {
      for (Comparison op : Comparison.values()) {
        List<Integer> wanted =
            IntStream.range(0, numbers.size())
                .filter(row -> op.holds(exact(numbers.get(row)).compareTo(exact(bound))))
                .boxed()
                .toList();
        String test = " " + op.symbol() + " " + bound;
        assertThat(rows("v" + test, batch)).as(test).isEqualTo(wanted);
        assertThat(rows("coalesce(v)" + test, batch)).as(test).isEqualTo(wanted);
      }
      assertThat(rows("v IN (" + bound + ")", batch)).isEqualTo(rows("v = " + bound, batch));
    }
  }

  private static BigDecimal exact(Object number) {
    return number instanceof Long whole ? new BigDecimal(whole) : new BigDecimal((Double) number);
  }

  @Test
  void integerOverflowBecomesADoubleAndDoubleOverflowNull() {
    Batch batch = v(Long.MAX_VALUE, Long.MIN_VALUE, (1L << 53) + 1, 1e308);
    assertThat(values("v + 1", batch))
        .containsExactly(0x1p63, Long.MIN_VALUE + 1, (1L << 53) + 2, 1e308);
    assertThat(values("v * 2", batch)).containsExactly(0x1p64, -0x1p64, (1L << 54) + 2, null);
    assertThat(values("-v", batch))
        .containsExactly(-Long.MAX_VALUE, 0x1p63, -(1L << 53) - 1, -1e308);
    assertThat(values("v / -1", batch)).isEqualTo(values("-v", batch));
    assertThat(values("abs(v)", batch)).contains(0x1p63);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          215 / 10; 21.5
          1 / 0; null
          1 % 0; null
          sqrt(-1); null
          ln(0); null
          log10(1000) + power(2, 3) + mod(7, 4); 14.0
          round(degrees(atan2(1, 1)) + sin(pi() / 2) + cos(radians(60)), 6); 46.5
          round(-0.4); 0.0
          round(1e300, 100); 1.0E300
          round(9223372036854775807, -1); 9.223372036854776E18
          1 + 2 || 3 * 4; 312
          substr('sluice', -3, 2); ic
          substr('sluice', 4, -2); lu
          substr('sluice', 1.5); null
          upper(5); null
          greatest(1, 'a'); null
          CAST(-2.7 AS INTEGER); -2
          CAST(1e19 AS INTEGER); null
          CAST(' 867500000 ' AS NUMBER); 867500000
          CAST('9007199254740993' AS INT); 9007199254740993
          CAST('NaN' AS DOUBLE); null
          CAST('1d' AS DOUBLE PRECISION); null
          CAST('ON' AS BOOLEAN); true
          CAST('sluice' AS VARCHAR(3)); slu
          CAST(1e15 AS TEXT); 1.0E15
          EXTRACT(HOUR FROM '2026-01-01 09:00+0200'); 7
          EXTRACT(HOUR FROM 'noon'); null
          coalesce(position, unknown, distinct); null
          CAST(1767225600250 AS TIMESTAMP); 2026-01-01T00:00:00.250Z
          CAST('1767225600.37' AS TIMESTAMP); 2026-01-01T00:00:00.370Z
          CAST('2026-01-01 09:00+0900' AS TIMESTAMP); 2026-01-01T00:00:00Z
          CAST('2026-02-30' AS TIMESTAMP); null
          CAST(TIMESTAMP '2026-01-01' AS NUMBER); 1767225600
          """)
  void functionsAndCastsGiveNullRatherThanFail(String expr, String value) {
    assertThat(String.valueOf(values(expr, v(0)).get(0))).isEqualTo(value);
  }

  @Test
  void textCannotBeGrownWithoutBound() {
    assertThat(values("replace(v, 'a', v)", v("aa", "a".repeat(2000))))
        .containsExactly("aaaa", null);
    assertThat(values("v || v", v("a".repeat(600_000)))).containsOnlyNulls();
  }

  @Test
  void aPatternOfManyPercentSignsDoesNotBacktrackWithoutEnd() {
    String pattern = "'" + "%a".repeat(200) + "%b'";
    assertThat(rows("v LIKE " + pattern, v("a".repeat(5000), "a".repeat(200) + "b")))
        .containsExactly(1);
  }

  @Test
  void aNameFindsItsExactSpellingElseTheOnlyOneThatDiffersInCase() {
    List<Reading> readings =
        List.of(
            Reading.of("tc", 1, "tC", 2),
            Reading.of("TC", 3),
            Reading.of("tC", 4, "TC", 5),
            Reading.of("tc", null, "TC", 6));
    assertThat(values("tc", Batch.of(readings))).containsExactly(1L, 3L, null, null);
    assertThat(values("V.tc", v(readings.toArray()))).containsExactly(1L, 3L, null, null);
  }

  @Test
  void aPathThatLeadsNowhereIsAbsent() {
    Batch batch =
        v(List.of(Map.of("t", 5), Map.of("t", 50)), List.of(Map.of("t", 70)), 3, Map.of("t", 1));
    assertThat(values("v[2].t", batch)).containsExactly(50L, null, null, null);
    assertThat(values("v.t", batch)).containsExactly(null, null, null, 1L);
  }

  @Test
  void eachComparisonHoldsIfItHoldsForAnyElement() {
    Batch batch = v(List.of(2, 9), List.of(4, 9), List.of(2, 99), List.of(), 7, List.of(1, "x"));
    assertThat(rows("v[*] > 5 AND v[*] < 3 AND NOT (v[*] > 50)", batch)).containsExactly(0);
    assertThat(rows("NOT (v[*] > 50)", batch)).containsExactly(0, 1, 3);
    assertThat(rows("v[*] BETWEEN 3 AND 5", batch)).containsExactly(1);
    assertThat(rows("v[*] NOT IN (2, 9)", batch)).containsExactly(1, 2, 5);
    assertThat(rows("NOT v[*] IN (2, 9)", batch)).containsExactly(3);
    assertThat(rows("v[*] * 2 = 198", batch)).containsExactly(2);
  }

  @Test
  void theWildcardsOfOneComparisonNameOneElement() {
    Batch batch =
        v(List.of(Map.of("a", 1, "b", 2), Map.of("a", 2, "b", 3)), List.of(Map.of("a", 4, "b", 4)));
    assertThat(rows("v[*].a = v[*].b", batch)).containsExactly(1);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "'2026-01-01T00:00:01Z'",
        "'2026-01-01 01:00:01+01:00'",
        "TIMESTAMP '2026-01-01 00:00:01'",
        "1767225601",
        "1767225600.5",
        "1767225601000",
        "1767225600 + 1",
        "v"
      })
  void timeComparesWithIsoTextAndEpochs(String bound) {
    Batch batch =
        RandomReadings.batch(
            IntStream.range(0, 3)
                .mapToObj(i -> Reading.of("v", 1767225601).at(RandomReadings.START.plusSeconds(i)))
                .toList());
    assertThat(rows("@time >= " + bound, batch)).containsExactly(1, 2);
    assertThat(rows(bound + " > @time", batch)).containsExactly(0);
  }

  @Test
  void isoTextFindsAFieldSentAsAnInstantOrAsText() {
    Instant noon = Instant.parse("2026-01-01T12:00:00Z");
    Batch batch = v(noon, noon.toString(), noon.minusSeconds(86_400), "2025-12-31", 5);
    assertThat(rows("v > '2026-01-01'", batch)).containsExactly(0, 1);
    assertThat(rows("v NOT IN ('2026-01-01T12:00:00Z')", batch)).containsExactly(2, 3);
    assertThat(rows("v > TIMESTAMP '2026-01-01'", batch)).containsExactly(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v > TIMESTAMP '2026-01-01'",
        "DATE '2026-01-01' <= v",
        "v BETWEEN DATE '2026-01-01' AND '2026-01-02'",
        "coalesce(v) BETWEEN '2026-01-01' AND DATE '2026-01-02'",
        "v IN ('2027-01-01', TIMESTAMP '2026-01-01 12:00')",
        "v IS NOT DISTINCT FROM TIMESTAMP '2026-01-01 12:00'"
      })
  void inAQueryAFieldBesideATimestampIsReadAsATime(String condition) {
    Instant noon = Instant.parse("2026-01-01T12:00:00Z");
    Batch batch = v(noon, "2026-01-01 13:00+01:00", noon.toEpochMilli(), "2025-12-31", "soon");
    Expr where = Query.parse("SELECT * FROM s WHERE " + condition).where();
    assertThat(Answers.rows(where, batch)).containsExactly(0, 1, 2);
    assertThat(rows(where.sql(), batch)).containsExactly(0, 1, 2);
  }

  @Test
  void namesResolveAlikeHoweverManyAreAskedFor() {
    Map<String, Object> fields = new HashMap<>(Map.of("Aa", 1, "aA", 2));
    IntStream.range(0, 100).forEach(i -> fields.put("f" + i, i));
    String all =
        IntStream.range(0, 100).mapToObj(i -> "F" + i + " = " + i).collect(joining(" AND "));
    Batch batch = Batch.of(List.of(Reading.from(fields)));
    assertThat(rows(all + " AND aa IS NULL AND g IS NULL", batch)).containsExactly(0);
  }

  @Test
  void originAndIdComeFromWhereTheBatchWasStored() {
    Provenance dam =
        new Provenance() {
          @Override
          public String originName() {
            return "dam";
          }

          @Override
          public String idAt(long position) {
            return "d" + position;
          }
        };
    Batch batch = v(1, 2).withPositions(Column.of(2, Kind.INTEGER, new long[] {7, 9}));
    assertThat(values("@origin || '/' || @ID", batch.withProvenance(dam)))
        .containsExactly("dam/d7", "dam/d9");
    assertThat(rows("@origin IS NULL AND \"@id\" IS NULL", batch)).containsExactly(0, 1);
  }
}
