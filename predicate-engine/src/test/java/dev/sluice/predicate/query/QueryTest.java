package dev.sluice.predicate.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.eval.RandomReadings;
import dev.sluice.predicate.eval.RandomSql;
import dev.sluice.predicate.eval.RandomSql.Dialect;
import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Query.Output;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest {
  @Test
  void printedSqlParsesBackToAnEqualQuery() {
    for (int seed = 0; seed < Integer.getInteger("seeds", 4000); seed++) {
      RandomSql random = new RandomSql(seed, Dialect.WILD);
      String sql = "SELECT " + random.expression(3) + " FROM n w WHERE " + random.condition(4);
      Query query = Query.parse(sql);

      assertThat(Query.parse(query.sql())).as(sql).isEqualTo(query).hasSameHashCodeAs(query);
      assertThat(Expr.parse(query.where().sql())).as(sql).isEqualTo(query.where());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "'", "\"", "x' OR '1' = '1", "a\nb -- c", "from", "@time", "2026-01-01", "😀"})
  void anyTextStaysTextAndAnyNameAName(String awkward) {
    Expr condition = new Compare(Comparison.EQ, Path.of(awkward, awkward), new Literal(awkward));
    assertThat(Expr.parse(condition.sql())).isEqualTo(condition);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          30 * 1.8 + 32 < temp; temp > 86.0
          t-1 < -18; t - 1 < -18
          a = -9223372036854775808; a = -9223372036854775808
          ok and not off; ok = TRUE AND NOT (off = TRUE)
          1 = 1 AND (a != 1 AND (b == 2)); a <> 1 AND b = 2
          a between 1 and 2; a >= 1 AND a <= 2
          5 BETWEEN low AND high; low <= 5 AND high >= 5
          a - (b - c) * d > 0; a - (b - c) * d > 0
          "a" /* why */ is not null -- because; a IS NOT NULL
          @Time >= 1767225600; @time >= TIMESTAMP '2026-01-01T00:00:00Z'
          day + time + count + cast + escape + timestamp > 0; day + time + count + "cast" + "escape" + timestamp > 0
          température > 1; "température" > 1
          ST_DWithin(8, 47, lon, lat, 500); ST_DWithin(lon, lat, 8.0, 47.0, 500.0)
          """)
  void conditionsTakeTheNormalForm(String typed, String canonical) {
    assertThat(Expr.parse(typed).sql()).isEqualTo(canonical);
  }

  @Test
  void outputsAreNamedAsInSql() {
    Query query =
        Query.parse("select w.*, w.a.b, Temp*2, w.@time, p[1], x AS \"a b\", y z from s w;");
    assertThat(query.outputs())
        .map(Output::name)
        .containsExactly("*", "b", "Temp*2", "@time", "p[1]", "a b", "z");
    assertThat(query.outputs().get(0).expr()).isNull();
    assertThat(query.outputs().get(1).expr()).isEqualTo(Path.of("a", "b"));
  }

  @Test
  void onlyTheAliasOrElseTheExactStreamNameQualifies() {
    assertThat(Query.parse("SELECT env.t, ENV.u, env FROM env").outputs())
        .map(Output::expr)
        .containsExactly(Path.of("t"), Path.of("ENV", "u"), Path.of("env"));
    assertThat(Query.parse("SELECT env.t, E.u FROM env AS e").outputs())
        .map(Output::expr)
        .containsExactly(Path.of("env", "t"), Path.of("u"));
  }

  @Test
  void aStreamMayBeQuotedEitherWay() {
    assertThat(Query.parse("SELECT * FROM 'tele/+/it''s'").sources().get(0).toString())
        .isEqualTo("tele/+/it's");
    assertThat(Query.parse("SELECT * FROM \"cold-room\"").stream()).isEqualTo("cold-room");
  }

  @Test
  void aTimeRangeNarrowsAQueryAndWantsItsTime() {
    Query query = Query.parse("SELECT a FROM s WHERE b.c > 1");
    Query ranged = query.and(Expr.timeRange(OptionalLong.of(0), OptionalLong.of(1)));

    assertThat(ranged.where())
        .isEqualTo(
            Expr.parse("b.c > 1 AND @time >= 0 AND @time < '1970-01-01T00:00:00.000000001Z'"));
    assertThat(query.fields()).hasToString("a, b.c");
    assertThat(ranged.fields()).hasToString("a, b.c, @time");
    assertThat(Expr.timeRange(OptionalLong.empty(), OptionalLong.empty())).isEqualTo(Expr.TRUE);
  }

  @Test
  void aFieldSetKeepsEveryCaseOfAWantedName() {
    FieldSet temp = Query.parse("SELECT temp, @origin FROM s").fields();
    Batch cut =
        temp.project(RandomReadings.batch(List.of(Reading.of("TEMP", 1, "x", 2, "temp", 3))));

    assertThat(cut.reading(0).fields()).containsExactly("TEMP", "temp");
    assertThat(cut.meta(Meta.TIME)).isNull();
    assertThat(temp.containsAll(FieldSet.of(Path.of("Temp")))).isTrue();
    assertThat(temp.containsAll(FieldSet.ALL)).isFalse();
    assertThat(FieldSet.ALL.containsAll(FieldSet.of(Path.TIME))).isFalse();
    assertThat(temp.union(FieldSet.of(Path.TIME))).hasToString("temp, @time");
  }
}
