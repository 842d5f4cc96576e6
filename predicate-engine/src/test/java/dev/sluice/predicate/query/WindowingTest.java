package dev.sluice.predicate.query;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowingTest {
  private static final String DAILY = " FROM s WINDOW TUMBLING (SIZE 1 DAY) ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          a, COUNT(1) AS n # GROUP BY b, a, a # a, count(*) AS n # GROUP BY a, b
          floor(t) AS f # GROUP BY f # floor(t) AS f # GROUP BY floor(t)
          floor(t) AS f # GROUP BY 1 # floor(t) AS f # GROUP BY floor(t)
          a AS b # GROUP BY a, b # a AS b # GROUP BY a, b
          Station AS s # GROUP BY station # station AS s # GROUP BY station
          avg(t) AS mean # HAVING mean > 3 # avg(t) AS mean # HAVING avg(t) > 3
          avg(t) AS t # HAVING avg(t) > 3 # avg(t) AS t # HAVING avg(t) > 3
          max(t) AS t # GROUP BY t HAVING t > 3 # max(t) AS t # GROUP BY t HAVING t > 3
          last(ok) AS ok # HAVING last(ok) # last(ok) AS ok # HAVING last(ok) = TRUE
          """)
  void spellingsOfOneQueryAreOneQuery(
      String select, String clauses, String canonicalSelect, String canonicalClauses) {
    Query query = Query.parse("SELECT " + select + DAILY + clauses);
    assertThat(query.sql()).isEqualTo("SELECT " + canonicalSelect + DAILY + canonicalClauses);
    assertThat(Query.parse(query.sql())).isEqualTo(query);
  }

  @Test
  void aQueryReadsItsKeysArgumentsAndTime() {
    Query query =
        Query.parse(
            "SELECT @window_end, sum(a + b) / count(*) AS r FROM s WINDOW HOPPING (SIZE 90 MINUTES,"
                + " ADVANCE BY 1 HOUR, GRACE 0 SECONDS) WHERE c > 1 GROUP BY d.e HAVING min(f) > 0");
    assertThat(query.fields()).hasToString("a, b, c, d.e, f, @time");
    assertThat(Query.parse(query.sql())).isEqualTo(query);
    Windowing windowing = (Windowing) query.operation().orElseThrow();
    assertThat(windowing.aggregates().stream().map(Expr::sql))
        .containsExactly("sum(a + b)", "count(*)", "min(f)");
    assertThat(windowing.overGroups(windowing.having()).sql()).isEqualTo("\"5\" > 0");
  }
}
