package dev.sluice.it.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryException;
import java.util.List;

/**
 * Any text is refused with a place, or is a query whose SQL and boxes another broker can read back.
 */
public final class QueryFuzzer {
  private static final String SEEDS =
      """
      SELECT a, b * 1.8 + 32 AS f FROM s WHERE (b BETWEEN 30 AND 45 AND c > 6e1) OR a IN ('x', 'y')
      SELECT s.* FROM s WHERE NOT (a LIKE 'x%!_' ESCAPE '!' OR "b c" IS NOT NULL) -- why
      SELECT a.b[1], @origin FROM 't/+' WHERE a[*].c <> -9223372036854775808 AND d IS TRUE
      SELECT CASE a WHEN 1 THEN 'x' || b ELSE CAST(c AS TEXT) END FROM s WHERE a % 2 = 1 / 0;
      SELECT coalesce(a, abs(b)), round(c, 2) FROM s WHERE lower(d) >= 'é' /* why */
      SELECT * FROM s WHERE @time < TIMESTAMP '2013-07-04 12:00:00' AND a NOT IN (1, 2.5)
      SELECT * FROM s WHERE ST_Contains('POLYGON((0 0, 4 0, 4 4, 0 0), (2 1, 3 1, 3 2, 2 1))', x, y)
      SELECT * FROM s WHERE ST_Contains('{"type":"Polygon","coordinates":[[[0,0],[4,0],[4,4],[0,0]]]}', x, y)
      SELECT * FROM s WHERE NOT ST_DWithin(x, y, 179.9, 89, 500)
      SELECT a, count(*) AS n, avg(b) FROM s WINDOW TUMBLING (SIZE 1 DAY) GROUP BY a HAVING count(*) > 3
      SELECT max(b) FROM s WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 5 MINUTES) WHERE b > 0
      SELECT a.k AS k, b.@time AS t FROM s a JOIN r b WITHIN 7 DAYS ON a.k = b.k WHERE a.v < b.v
      SELECT * FROM s WHERE a = 'x' DEDUP BY k, a WITHIN 60 SECONDS APPROXIMATE 0.001
      """;

  private QueryFuzzer() {}

  static List<byte[]> seeds() {
    return SEEDS.lines().map(sql -> sql.getBytes(UTF_8)).toList();
  }

  /** Jazzer's entry. */
  public static void fuzzerTestOneInput(byte[] bytes) {
    Query query;
    try {
      query = Query.parse(new String(bytes, UTF_8));
    } catch (QueryException refused) {
      if (refused.line() < 1 || refused.column() < 1) {
        throw new AssertionError("a refusal has no place", refused);
      }
      return;
    }
    if (!Query.parse(query.sql()).equals(query)) {
      throw new AssertionError(query.sql() + " came back as " + Query.parse(query.sql()).sql());
    }
    if (query.operation().isEmpty()) {
      Demand.of(query).terms().forEach(term -> Term.parse(term.sql()));
    }
  }
}
