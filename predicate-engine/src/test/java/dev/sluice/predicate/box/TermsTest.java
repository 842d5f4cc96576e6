package dev.sluice.predicate.box;

import static dev.sluice.predicate.box.Awkward.rows;
import static dev.sluice.predicate.box.Awkward.terms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TermsTest {
  @Test
  void termsAreTrueOfJustTheReadingsThatTheConditionIs() {
    Awkward awkward = new Awkward(1);
    Batch batch = awkward.readings(400);
    for (int i = 0; i < 2500; i++) {
      String sql = awkward.condition(i % 5);
      BitSet expected = rows(batch, Expr.parse(sql));
      List<Term> terms = terms(sql);
      assertThat(rows(batch, terms)).as(sql).isEqualTo(expected);
      assertThat(rows(batch, Terms.condition(terms))).as(sql).isEqualTo(expected);
    }
  }

  @Test
  void aTermReadsBackFromItsSqlAsItself() {
    Awkward awkward = new Awkward(2);
    Term previous = Term.ALL;
    for (int i = 0; i < 1500; i++) {
      for (Term term : terms(awkward.condition(i % 4))) {
        assertThat(Term.parse(term.sql())).isEqualTo(term);
        Term span = term.span(previous);
        assertThat(Term.parse(span.sql())).isEqualTo(span);
        previous = term;
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          NOT (a < 1 OR a >= 2)                  | a >= 1 AND a < 2
          a = 1 OR a = 2.0 OR a = 'x'            | a IN (1, 2) OR a = 'x'
          a < 3 OR a > 3                         | a <> 3
          a <> 'x' AND a <> 'y'                  | a NOT IN ('x', 'y')
          a >= 1 AND a <= 1                      | a = 1
          a LIKE 'ab%'                           | a >= 'ab' AND a < 'ac'
          a LIKE 'ab%z'                          | a >= 'ab' AND a < 'ac' AND a LIKE 'ab%z'
          a IS NOT NULL AND NOT a                | a = FALSE
          a IS NULL OR a IS NOT NULL             | TRUE
          a > 1 OR NOT (a > 1)                   | a < 0 OR a >= 0
          NOT (c[*] > 1)                         | NOT (c[*] > 1)
          a > 9007199254740992.0 AND a <= 9007199254740993 | a > 9007199254740992 AND a <= 9007199254740993
          """)
  void conditionsOnOneFieldFoldIntoOneSide(String condition, String folded) {
    assertThat(terms(condition)).map(Term::sql).containsExactly(folded);
  }

  @Test
  void whatIsNeverTrueHasNoTerms() {
    assertThat(terms("a > 1 AND a <= 1")).isEmpty();
    assertThat(terms("a = 1 AND a = '1'")).isEmpty();
    assertThat(terms("a NOT IN (1, 'x')")).isEmpty();
    assertThat(terms("a < ''")).isEmpty();
  }

  @Test
  void aGeofenceIsItsEnvelopeAndAResidual() {
    String fence = "ST_Contains('POLYGON((0 0, 3 0, 0 2, 0 0))', lon, lat)";
    Box envelope = terms("lon BETWEEN 0 AND 3 AND lat BETWEEN 0 AND 2").get(0).box();
    assertThat(terms(fence)).containsExactly(new Term(envelope, Expr.parse(fence)));
  }

  @Test
  void twoToTheFortyBoxesBecomeAFewThatAreStillExact() {
    String sql = joined(" AND ", 40, i -> "(x%d > 0 OR y%d > 0)".formatted(i, i));
    Random random = new Random(3);
    Batch batch =
        readings(
            300,
            row -> {
              Map<String, Object> fields = new HashMap<>();
              for (int i = 0; i < 40; i++) {
                fields.put("x" + i, random.nextInt(7));
                fields.put("y" + i, random.nextInt(7));
              }
              return Reading.from(fields);
            });
    assertThat(terms(sql)).hasSize(2);
    assertExact(batch, sql);
    assertExact(batch, "NOT (" + sql + ")");
  }

  @Test
  void aFlatDisjunctionOfThousandsOfBoxesNeedsNoResidual() {
    List<Term> terms = terms("site = 'x' AND (" + diagonal(5000) + ")");
    assertThat(terms).hasSize(5000).allMatch(t -> t.residual() == null && t.box().size() == 3);
  }

  @Test
  void pastTheCapADisjunctionIsStillBoundedAndExact() {
    String sql = diagonal(Terms.MAX_TERMS + 100);
    assertThat(terms(sql).size()).isBetween(Terms.MAX_TERMS / 2, Terms.MAX_TERMS);
    assertExact(readings(60, i -> Reading.of("a", 138 * i, "b", 138 * i + i % 3 - 1)), sql);
  }

  @Test
  void partsThatExceedTheirShareOfTheCapAreStillExact() {
    Awkward awkward = new Awkward(4);
    Batch batch = awkward.readings(200);
    for (int i = 0; i < 20; i++) {
      String wide = joined(" OR ", 12, j -> awkward.narrow());
      String product = joined(" AND ", 3, j -> Awkward.join(" OR ", 9, () -> awkward.condition(1)));
      assertExact(batch, "(" + wide + ") AND " + product + " OR " + diagonal(i == 0 ? 4000 : 1));
    }
  }

  private static void assertExact(Batch batch, String sql) {
    BitSet expected = rows(batch, Expr.parse(sql));
    assertThat(rows(batch, terms(sql))).isEqualTo(expected);
  }

  private static String diagonal(int boxes) {
    return joined(" OR ", boxes, i -> "a = %d AND b = %d".formatted(i, i));
  }

  private static String joined(String separator, int count, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
  }

  private static Batch readings(int count, IntFunction<Reading> reading) {
    return Batch.of(IntStream.range(0, count).mapToObj(reading).toList());
  }
}
