package dev.sluice.predicate.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sluice.predicate.eval.Answers;
import dev.sluice.predicate.eval.RandomSql;
import dev.sluice.predicate.eval.RandomSql.Dialect;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
  private static final String WHERE = "SELECT * FROM s WHERE ";
  private static final Batch SOME =
      Batch.of(List.of(Reading.of("a", -1), Reading.of("a", 9_999), Reading.of("a", 0.5)));

  private static QueryException refusal(String sql) {
    QueryException refusal = catchThrowableOfType(QueryException.class, () -> Query.parse(sql));
    assertThat(refusal).as("a refusal").isNotNull();
    return refusal;
  }

  /** A caret marks the place that the refusal must name. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT a^ # expected FROM, but found the end of the query
          SELECT a, ^FROM s # drop the comma
          SELECT ^group FROM s # needs double quotes: "group"
          SELECT a.^on FROM s # needs double quotes: "on"
          SELECT pm2^.5 FROM s # "pm2.5"
          SELECT ^1wire FROM s # starts with a digit
          SELECT a FROM cold^-room # needs quotes
          SELECT a FROM ^'' # cannot be empty
          SELECT a FROM s t ^> 3 # expected WHERE or the end of the query
          SELECT a FROM s; ^SELECT b FROM s # one SELECT
          SELECT a.v, ^b.v FROM s # rename one with AS
          SELECT ^a.* FROM s # not the stream
          SELECT ^a[*].b FROM s # belongs in a comparison
          SELECT ^DISTINCT a FROM s # no SELECT DISTINCT
          SELECT count(DISTINCT ^a) FROM s WINDOW TUMBLING (SIZE 1 HOUR) # no aggregate takes DISTINCT
          SELECT a FROM s ^LIMIT 10 # no LIMIT
          SELECT ^count(*) FROM s # count() needs a WINDOW
          SELECT ^@window_start FROM s # needs a WINDOW
          SELECT ^a, count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) # add it to GROUP BY, or use an aggregate such as last(a)
          SELECT ^a + b FROM s WINDOW TUMBLING (SIZE 1 DAY) GROUP BY a # b is not grouped
          SELECT ^@time FROM s WINDOW TUMBLING (SIZE 1 DAY) # use @window_start
          SELECT ^* FROM s WINDOW TUMBLING (SIZE 1 DAY) # list its keys and aggregates
          SELECT ^count(*) AS "@revision" FROM s WINDOW TUMBLING (SIZE 1 DAY) # choose another name
          SELECT sum(^count(*)) FROM s WINDOW TUMBLING (SIZE 1 DAY) # inside an aggregate
          SELECT ^avg(@time) FROM s WINDOW TUMBLING (SIZE 1 DAY) # takes numbers
          SELECT sum(^a[*]) FROM s WINDOW TUMBLING (SIZE 1 DAY) # belongs in a comparison
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) WHERE ^count(*) > 1 # test it in HAVING
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) GROUP BY ^@window_start # by window and key already
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) GROUP BY ^1 # output 1 is not
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) GROUP BY ^'a' # a constant
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) HAVING ^a > 1 # a is not grouped
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) HAVING ^count(*) = 0 # an empty group has no row
          SELECT count(*) AS n FROM s WINDOW TUMBLING (SIZE 1 DAY) HAVING ^n > 9 OR n < 1 # an empty group has no row
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE ^0 SECONDS) # such as SIZE 1 MINUTE
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE ^1 MICROSECOND) # whole milliseconds
          SELECT count(*) FROM s WINDOW ^SESSION (SIZE 1 DAY) # write TUMBLING or HOPPING
          SELECT count(*) FROM s WINDOW ^HOPPING (SIZE 1 DAY) # ADVANCE BY 5 MINUTES
          SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY, ^ADVANCE BY 1 HOUR) # write HOPPING
          SELECT count(*) FROM s WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY ^1 DAY) # at most the SIZE
          SELECT count(*) FROM s WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY ^0 DAYS) # never moves
          SELECT count(*) FROM s WINDOW HOPPING (SIZE 1 DAY, ADVANCE BY ^1 SECOND) # ADVANCE BY more
          SELECT x.a FROM s x JOIN t y ^ON x.a = y.a # such as WITHIN 1 HOUR
          SELECT x.a FROM s x JOIN t y WITHIN 1 DAY ON ^x.a < y.a # such as ON x.id = y.id
          SELECT x.a FROM s x JOIN t y WITHIN 1 DAY ON ^x.a = y.a OR x.b = y.b # an equal key
          SELECT x.a FROM s x JOIN t y WITHIN 1 DAY ON ^x.a = x.b # an equal key
          SELECT ^a FROM s x JOIN t y WITHIN 1 DAY ON x.a = y.a # x.a or y.a
          SELECT ^@time FROM s JOIN t WITHIN 1 DAY ON s.a = t.a # s.@time or t.@time
          SELECT * FROM s JOIN ^s WITHIN 1 DAY ON s.a = s.a # give each an alias
          SELECT s.a, ^t.a FROM s JOIN t WITHIN 1 DAY ON s.a = t.a # rename one with AS
          a > 1 ^GROUP BY a # GROUP BY needs a WINDOW
          a > 1 ^WHERE b > 1 # one WHERE
          SELECT a FROM s ^LEFT JOIN t WITHIN 1 DAY ON s.a = t.a # there is no LEFT JOIN
          SELECT a FROM s x ^INNER JOIN t WITHIN 1 DAY ON x.a = t.a # write JOIN alone
          SELECT a FROM s WINDOW TUMBLING (SIZE 1 DAY) ^DEDUP BY a WITHIN 1 DAY # both WINDOW and DEDUP
          SELECT a FROM s DEDUP BY a WITHIN 1 DAY ^WHERE a > 1 # WHERE comes before DEDUP
          a > 1 ^DEDUP BY a # DEDUP needs a span
          a > 1 DEDUP BY ^1 WITHIN 1 DAY # a constant
          a > 1 DEDUP BY ^b[*] WITHIN 1 DAY # belongs in a comparison
          a > 1 DEDUP BY a WITHIN ^60 # a number and a unit
          a > 1 DEDUP BY a WITHIN ^60s # a number and a unit
          a > 1 DEDUP BY a WITHIN ^-1 DAY # cannot be negative
          a > 1 DEDUP BY a WITHIN 1 ^MONTH # 30 DAYS
          a > 1 DEDUP BY a WITHIN ^1e999999999 DAYS # longer than
          a > 1 DEDUP BY a WITHIN ^0.5 NANOSECONDS # whole number of nanoseconds
          a > 1 DEDUP BY a WITHIN 1 DAY ^ROUGHLY 0.1 # expected APPROXIMATE
          a > 1 DEDUP BY a WITHIN 1 DAY APPROXIMATE ^1 # such as 0.001
          ^@topic[2] = 'x' # comes from MQTT
          ^@tiem > 1 # use @time
          @time^.year > 1 # nothing inside
          a.^@time > 1 # only the stream
          a != ^NULL # IS NOT NULL
          ^NULL = a # IS NOT NULL
          a NOT IN (1, ^NULL) # IS NOT NULL
          CASE a WHEN ^NULL THEN b END # IS NOT NULL
          a^[0] > 1 # the first, [1]
          a^[-1] > 1 # the first, [1]
          a[^'x'] > 1 # a."key"
          a[*] > ^b[*] # one list
          a > 1 AND^ # expected a name or a value
          (a > 1^ # expected ')'
          a > 1 ^b > 2 # expected AND, OR or the end of the query, but found 'b'
          1 < a ^< 5 # join comparisons
          a NOT ^5 # IN, LIKE or BETWEEN
          a = ^'x # never closed
          a > 1 ^/* x # never closed
          a > 1 ^&& b # write AND
          ^a || b # write OR
          a = ^‘x’ # straight quotes
          switch^:0 > 3 # needs double quotes
          ^a + 1 # not a condition
          a ^+ 'x' = b # join text with ||
          a > ^1e999 # too large
          a ^'x' # expected an operator
          a LIKE ^b # pattern in single quotes
          a LIKE 'x' ESCAPE ^'ab' # one character
          a LIKE 'x!' ESCAPE ^'!' # ends in its escape
          @time > ^'yesterday' # is not a time
          @time ^LIKE '2026%' # compare a time
          @time ^- 5 > a # CAST(a time AS NUMBER)
          ^uper(a) = 'x' # try upper()
          ^max(a, b) > 1 # greatest()
          ^round(a, 1, 2) = 1 # takes 1 or 2 arguments, not 3
          CAST(a AS ^BLOB) = 1 # no type BLOB
          ST_Contains(^shape, lon, lat) # in single quotes
          ST_Contains('POLYGON((0 0,1 ^x,1 1,0 0))', lon, lat) # invalid number: x
          ST_Contains('POLYGON((0 0,1 0,1 1,0 ^1))', lon, lat) # the last the same as the first
          ST_Contains('POLYGON((0 0,1 0,1 1,0 0)^', lon, lat) # ends too soon
          ST_Contains('POLYGON((0 0,1 0,1 1,0 0))^)', lon, lat) # text follows
          ST_Contains('^POLYGON((0 0,1 NaN,1 1,0 0))', lon, lat) # not a finite number
          ST_Contains('^POINT(0 0)', lon, lat) # use ST_DWithin
          ST_Contains('^POLYGON EMPTY', lon, lat) # no polygon
          ST_Contains('{"a":"''",^,}', lon, lat) # not well-formed JSON
          ST_Contains('^{"coordinates":[]}', lon, lat) # expected a "type"
          ST_Contains('{"type":"Polygon","coordinates":[[^0,0]]}', lon, lat) # expected a position
          ST_DWithin(lon, lat, ^40.7, -174, 5) # then a latitude
          ST_DWithin(lon, lat, 0, 0, ^-5) # cannot be negative
          ST_DWithin(^'lon', lat, 0, 0, 5) # a number or a field
          """)
  void aRefusalNamesThePlaceAndTheCure(String marked, String says) {
    String sql = marked.startsWith("SELECT") ? marked : WHERE + marked;
    QueryException refusal = refusal(sql.replace("^", ""));
    assertThat(refusal.reason()).contains(says);
    assertThat(refusal.column()).as(refusal.reason()).isEqualTo(sql.indexOf('^') + 1);
  }

  @Test
  void linesAreCountedAlsoInsideAPolygon() {
    assertThat(refusal("SELECT *\r\nFROM s\r\nWHERE '😀' >"))
        .hasMessageStartingWith("line 3, column 12:");
    assertThat(refusal(WHERE + "\nST_Contains('POLYGON((0 0,\n  1 x))', a, b)"))
        .hasMessageStartingWith("line 3, column 5:");
  }

  @Test
  void damagedQueriesAreRefusedOrReadButNeverCrash() {
    Random random = new Random(3);
    String feature =
        " OR ST_Contains('{\"type\":\"Feature\",\"geometry\":{\"type\":\"MultiPolygon\","
            + "\"coordinates\":[[[[170,0],[-170,0],[1,1],[170,0]]]]}}', x, y)";
    int refused = 0;
    for (int seed = 0; seed < Integer.getInteger("seeds", 5000); seed++) {
      String whole =
          WHERE + new RandomSql(seed, Dialect.WILD).condition(2) + (seed % 4 == 0 ? feature : "");
      int from = random.nextInt(whole.length());
      int to = Math.min(whole.length(), from + random.nextInt(6));
      int other = random.nextInt(whole.length() - 2);
      String sql =
          whole.substring(0, from) + whole.substring(other, other + seed % 3) + whole.substring(to);
      Query query;
      try {
        query = Query.parse(sql);
      } catch (QueryException e) {
        assertThat(e.column()).as(sql).isBetween(1, sql.length() + 1);
        refused++;
        continue;
      }
      assertThat(Query.parse(query.sql())).as(sql).isEqualTo(query);
    }
    assertThat(refused).isGreaterThan(1000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      ignoreLeadingAndTrailingWhitespace = false,
      value = {
        "(#)",
        "NOT #",
        "- #",
        "a + #",
        "abs(#)",
        "CASE WHEN a THEN # END",
        "a IN ((#))",
        "a > 1 OR (a < 1 AND #)",
        "(#) IS NOT TRUE",
        "(#) BETWEEN a AND a"
      })
  void depthIsRefusedBeforeItCanOverflowAStack(String before, String after) {
    String tail = after == null ? "" : after;
    int deepest = 0;
    for (int depth = 20; depth <= 30_000; depth += depth < 210 ? 9 : 29_000) {
      String sql =
          WHERE + "a = -1 OR a = (" + before.repeat(depth) + "a" + tail.repeat(depth) + ")";
      try {
        Expr where = Query.parse(sql).where();
        assertThat(Expr.parse(where.sql())).isEqualTo(where);
        assertThat(Answers.rows(where, SOME)).contains(0);
        deepest = depth;
      } catch (QueryException e) {
        assertThat(e.reason()).contains("deeper than 200");
      }
    }
    assertThat(deepest).isBetween(50, 200);
  }

  @Test
  void sizeIsRefusedByItsLimit() {
    assertThat(refusal(WHERE + " ".repeat(4_000_000)).reason()).contains("4,000,000 characters");
    assertThat(refusal(WHERE + "a IN (" + "1,".repeat(125_000) + "1)").reason())
        .contains("250,000");
    assertThat(refusal(WHERE + "a" + ".b".repeat(65)).reason()).contains("64 levels");
    assertThat(
            refusal(WHERE + "ST_Contains('" + "GEOMETRYCOLLECTION(".repeat(50_000) + "', a, b)")
                .reason())
        .contains("nests deeper");
  }

  @Test
  void longFlatListsAreNoDepth() {
    String or = IntStream.range(0, 10_000).mapToObj(i -> "a = " + i).collect(joining(" OR "));
    String in =
        IntStream.range(0, 100_000).mapToObj(i -> "" + i).collect(joining(",", "a IN (", ")"));
    assertThat(Expr.parse("b OR " + or).children()).hasSize(2);
    for (String condition : List.of(or, or.replace("a =", "a + 0 ="), in)) {
      Expr where = Query.parse(WHERE + condition).where();
      assertThat(Answers.rows(where, SOME)).containsExactly(1);
      assertThat(Expr.parse(where.sql())).isEqualTo(where);
    }
  }
}
