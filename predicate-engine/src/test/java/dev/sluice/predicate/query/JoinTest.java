package dev.sluice.predicate.query;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinTest {
  private static Join join(String sql) {
    return (Join) Query.parse(sql).operation().orElseThrow();
  }

  @Test
  void eachSideGetsItsOwnKeysFilterAndFields() {
    Join join =
        join(
            """
            SELECT a.len, b.@time AS seen FROM lower a JOIN upper B WITHIN 7 DAYS
            ON b.tag = a.tag AND a.species = 'Chinook'
            WHERE lower(a.river) = b.place.river AND a.depth < b.depth AND b.rssi[*] > 3
            """);

    assertThat(join.left().keys().sql())
        .isEqualTo("SELECT tag AS k1, lower(river) AS k2 FROM lower WHERE species = 'Chinook'");
    assertThat(join.right().keys().sql())
        .isEqualTo("SELECT tag AS k1, place.river AS k2 FROM upper WHERE rssi[*] > 3");
    assertThat(join.left().fields()).hasToString("depth, len, river, tag, @time");
    assertThat(join.right().fields()).hasToString("depth, place.river, tag, @time");
    assertThat(join.across().sql()).isEqualTo("a.depth < B.depth");
  }

  @Test
  void aDisjunctionAcrossTheSidesStillFiltersEach() {
    Join join =
        join(
            "SELECT a.* FROM s a JOIN s b WITHIN 1 HOUR ON a.k = b.k"
                + " WHERE (a.x = 1 AND b.y = 2) OR (a.x = 3 AND a.z < b.z)");

    assertThat(join.left().keys().where().sql()).isEqualTo("x = 1 OR x = 3");
    assertThat(join.right().keys().where()).isEqualTo(Expr.TRUE);
    assertThat(join.left().fields().isAll()).isTrue();
    assertThat(join.right().fields()).hasToString("k, y, z, @time");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM r JOIN s WITHIN 0 SECONDS ON r.k = s.k",
        "SELECT a.*, b.v[1], b.@id FROM s a JOIN s b WITHIN 90 MINUTES ON a.k = b.k + 1",
        "SELECT \"a-b\".* FROM \"a-b\" JOIN c WITHIN 1 DAY ON \"a-b\".c.c = c.c WHERE FALSE",
        "SELECT a.a.a FROM a JOIN b WITHIN 1 DAY ON a.@time = b.t WHERE a.@time > '2026-01-01'"
      })
  void canonicalSqlReadsBackAsTheSameJoin(String sql) {
    Query query = Query.parse(sql);

    assertThat(Query.parse(query.sql())).isEqualTo(query);
    for (Join.Side side : join(sql).sides()) {
      assertThat(Query.parse(side.keys().sql())).isEqualTo(side.keys());
    }
  }
}
