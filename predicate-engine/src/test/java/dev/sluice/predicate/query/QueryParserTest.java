package dev.sluice.predicate.query;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What is remembered of earlier queries never shows in a later one. */
class QueryParserTest {
  private static final Pattern HOLE = Pattern.compile("[$#?~]");

  private static final List<String> HEADS =
      List.of(
          "SELECT * FROM s WHERE ",
          "select a, b + 1 from s where ",
          "SELECT t.a FROM s AS t WHERE ",
          "SELECT a FROM 'tele/+/x' WHERE ",
          "SELECT a FROM s -- WHERE ",
          "SELECT a FROM s where b -- WHERE ",
          "SELECT ' WHERE ' AS a FROM s WHERE ",
          "SELECT '\uD83D\uDE00' AS a FROM s WHERE ",
          "SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) WHERE ",
          "SELECT t.a FROM s t JOIN u WITHIN 1 DAY ON t.a = u.a WHERE ");

  /** Each has holes for names ($), values (#), operators (?) and what may lie between them (~). */
  private static final List<String> CONDITIONS =
      List.of(
          "$~?~#",
          "# ? # OR $ ? #",
          "# ? # AND $ ? #;",
          "$ BETWEEN # AND~#",
          "NOT ($ IN (#,~#) OR $ LIKE #)",
          "$[#] ? # AND $.$[*] ? #",
          "$ IS NULL AND abs($ -~#) ? #",
          "ST_Contains(#, $, $)",
          "$ ? # DEDUP BY $ WITHIN 1 DAY",
          "#~$");

  private static final List<String> NAMES =
      List.of(
          "a",
          "A",
          "b",
          "t",
          "s",
          "e5",
          "_x1",
          "\"a b\"",
          "\"a\"\"b\"",
          "@time",
          "@topic",
          "@",
          "@window_start",
          "null",
          "true",
          "escape",
          "gr\u00F6\u00DFe",
          "\"open");

  private static final List<String> VALUES =
      List.of(
          "0",
          "1",
          "2",
          "-1",
          "1.5",
          "1.",
          ".5",
          "1e3",
          "1e",
          "1.2.3",
          "99999999999999999999",
          "'x'",
          "'x%'",
          "'it''s'",
          "''",
          "'2026-01-31'",
          "'open",
          "'--'",
          "'POLYGON((0 0,1 0,1 1,0 0))'",
          "'POLYGON((0 0,1 1,1 0,0 1,0 0))'");

  private static final List<String> OPERATORS =
      List.of("=", "=", "<", ">=", "<>", "!=", "==", "=<", "||", "!", "-", "/");

  private static final List<String> GAPS =
      List.of(" ", " ", " ", "", "", "\n", "/**/", "--\n", "\u00A0", "\f", "\0");

  @Test
  void everyQueryAndEveryFaultIsAsIfReadAlone() {
    SplittableRandom random = new SplittableRandom(1);
    int sound = 0;
    for (int run = 0; run < 20; run++) {
      QueryParser parser = new QueryParser();
      for (int i = 0; i < 1500; i++) {
        String sql = any(HEADS, random) + fill(any(CONDITIONS, random), random);
        Object alone = outcome(sql, Query::parse);
        assertEquals(alone, outcome(sql, parser::parse), sql);
        sound += alone instanceof String ? 0 : 1;
      }
    }
    assertTrue(sound > 3000, sound + " were sound");
  }

  @Test
  void queriesThatDifferOnlyInValuesShareOneForm() {
    QueryParser parser = new QueryParser();
    parser.parse("SELECT a FROM s");
    Query.Form form = parser.parse("SELECT a FROM s WHERE b = 'x' AND c > 1").form();

    assertSame(form, parser.parse("SELECT a FROM s WHERE b = 'y' AND c > -2.5;").form());
    assertNotSame(form, parser.parse("SELECT a FROM s WHERE b = 'x' AND d > 1").form());
    assertNotSame(form, parser.parse("SELECT a FROM t WHERE b = 'x' AND c > 1").form());
  }

  private static Object outcome(String sql, Function<String, Query> parser) {
    try {
      Query query = parser.apply(sql);
      return List.of(
          query,
          query.sql(),
          query.fields(),
          query.namesIn(query.sources().get(0)),
          query.notices());
    } catch (QueryException fault) {
      return String.valueOf(fault.getMessage());
    }
  }

  private static String fill(String condition, SplittableRandom random) {
    return HOLE.matcher(condition)
        .replaceAll(
            hole -> {
              List<String> choices =
                  switch (hole.group()) {
                    case "$" -> NAMES;
                    case "#" -> VALUES;
                    case "?" -> OPERATORS;
                    default -> GAPS;
                  };
              return Matcher.quoteReplacement(any(choices, random));
            });
  }

  private static String any(List<String> all, SplittableRandom random) {
    return all.get(random.nextInt(all.size()));
  }
}
