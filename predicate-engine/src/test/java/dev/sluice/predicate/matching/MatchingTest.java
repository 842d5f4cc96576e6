package dev.sluice.predicate.matching;

import static dev.sluice.predicate.box.Awkward.minus;
import static dev.sluice.predicate.box.Awkward.rows;
import static dev.sluice.predicate.box.Awkward.terms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.box.Awkward;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MatchingTest {
  private static final String POSTER_STREAM =
      "a >= 3 AND a <= 12 AND b >= 0 AND b <= 5 OR a >= 9 AND a <= 14 AND b >= 2 AND b <= 8"
          + " OR a >= 0 AND a <= 5 AND b >= 1 AND b <= 6";
  private static final String POSTER_QUERY = "a >= 1 AND a <= 8 AND b >= 2 AND b <= 4";

  private static List<Matching> variants(Algorithm algorithm) {
    List<Matching> variants = new ArrayList<>();
    for (Access access : Access.values()) {
      variants.add(new Matching(algorithm, access, false, Matching.DEFAULT_MAX_SPLITS));
      variants.add(new Matching(algorithm, access, true, Matching.DEFAULT_MAX_SPLITS));
    }
    return variants;
  }

  @ParameterizedTest
  @EnumSource
  void onlyExactMatchingFindsThePostersMatch(Algorithm algorithm) {
    for (Matching matching : variants(algorithm)) {
      Disjunction stream = new Disjunction(terms(POSTER_STREAM));
      assertThat(matching.widen(stream, terms(POSTER_QUERY)).implied())
          .isEqualTo(algorithm == Algorithm.EM);
      assertThat(stream.size()).isEqualTo(algorithm == Algorithm.HSR ? 4 : 3);
    }
  }

  @Test
  void exactMatchingSeesEachOrOfAFilterTooLargeToMultiplyOut() {
    List<Term> query =
        terms(
            IntStream.range(0, 40)
                .mapToObj(i -> "(a%d > 1 OR b%d < 2)".formatted(i, i))
                .collect(Collectors.joining(" AND ")));
    for (Matching matching : variants(Algorithm.EM)) {
      Disjunction wider = new Disjunction(terms("a39 > 0 OR b39 < 3"));
      Disjunction narrower = new Disjunction(terms("a39 > 0 OR b39 < 1"));
      assertThat(matching.match(wider, query).implied()).isTrue();
      assertThat(query).allMatch(term -> matching.implies(term, wider));
      assertThat(matching.match(narrower, query).implied()).isFalse();
      assertThat(query).noneMatch(term -> matching.implies(term, narrower));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          ST_DWithin(x, y, 180, 60, 500); true
          ST_DWithin(x, y, -179.99, 60, 500) AND a < b; true
          ST_DWithin(x, y, 179.93, 60.02, 500); true
          ST_DWithin(x, y, 179.92, 60.03, 500); false
          ST_DWithin(x, y, 180, 60, 5001); false
          x = 179.92 AND y = 60.04 AND ST_DWithin(u, v, 180, 60, 500); false
          """)
  void aCircleCoversTheCirclesInsideIt(String query, boolean implied) {
    Disjunction cover = new Disjunction(terms("ST_DWithin(x, y, 180, 60, 5000)"));
    assertThat(Matching.of(Algorithm.QC).match(cover, terms(query)).implied()).isEqualTo(implied);
  }

  @ParameterizedTest
  @EnumSource
  void impliedIsNeverWrongAndAWidenedPredicateHoldsBoth(Algorithm algorithm) {
    Awkward awkward = new Awkward(1);
    Batch batch = awkward.readings(500);
    int implied = 0;
    for (int i = 0; i < 300; i++) {
      String cover = Awkward.join(" OR ", 1 + i % 12, () -> awkward.condition(1));
      String query = awkward.condition(2);
      BitSet before = rows(batch, Expr.parse(cover));
      BitSet wanted = rows(batch, Expr.parse(query));
      BitSet both = (BitSet) before.clone();
      both.or(wanted);
      for (Matching matching : variants(algorithm)) {
        String pair = matching + " on " + query + " against " + cover;
        Disjunction predicate = new Disjunction(terms(cover));
        int size = predicate.size();
        Match match = matching.widen(predicate, terms(query));
        implied += match.implied() && !wanted.isEmpty() ? 1 : 0;
        assertThat(minus(minus(wanted, before), rows(batch, match.unmatched())).stream())
            .as(pair)
            .isEmpty();
        BitSet after = rows(batch, Terms.condition(predicate.terms()));
        if (algorithm == Algorithm.HCR) {
          assertThat(minus(both, after).stream()).as(pair).isEmpty();
          assertThat(predicate.size()).as(pair).isLessThanOrEqualTo(Math.max(1, size));
        } else {
          assertThat(after).as(pair).isEqualTo(algorithm == Algorithm.QC ? before : both);
        }
      }
    }
    assertThat(implied).as("matches found").isGreaterThan(40);
  }

  /** The grid has a reading in every cell that the boxes' faces can cut the space into. */
  @Test
  void exactMatchingLeavesJustTheReadingsOutsideThePredicate() {
    List<Object> values = new ArrayList<>(Arrays.asList(null, "text", true, List.of()));
    IntStream.rangeClosed(-1, 9).forEach(half -> values.add(half / 2.0));
    List<Reading> grid = new ArrayList<>();
    values.forEach(
        a ->
            values.forEach(b -> values.forEach(c -> grid.add(Reading.of("a", a, "b", b, "c", c)))));
    Batch batch = Batch.of(grid);
    Random random = new Random(2);
    int beyondQuickCheck = 0;
    for (int i = 0; i < 300; i++) {
      String cover = Awkward.join(" OR ", 4 + i % 40, () -> box(random));
      String query = box(random);
      Disjunction predicate = new Disjunction(terms(cover));
      BitSet outside = minus(rows(batch, Expr.parse(query)), rows(batch, Expr.parse(cover)));
      for (Matching matching : variants(Algorithm.EM)) {
        Match match = matching.match(predicate, terms(query));
        assertThat(rows(batch, Terms.condition(match.unmatched()))).isEqualTo(outside);
        assertThat(match.implied()).as(query + " against " + cover).isEqualTo(outside.isEmpty());
        assertThat(terms(query).stream().allMatch(term -> matching.implies(term, predicate)))
            .isEqualTo(outside.isEmpty());
      }
      boolean quick = Matching.of(Algorithm.QC).match(predicate, terms(query)).implied();
      beyondQuickCheck += outside.isEmpty() && !quick ? 1 : 0;
    }
    assertThat(beyondQuickCheck).isGreaterThan(10);
  }

  private static String box(Random random) {
    List<String> sides = new ArrayList<>();
    for (String field : List.of("a", "b", "c")) {
      String low = field + (random.nextBoolean() ? " > " : " >= ") + random.nextInt(3);
      String high = field + (random.nextBoolean() ? " < " : " <= ") + (2 + random.nextInt(3));
      sides.add(
          switch (random.nextInt(12)) {
            case 0 -> "TRUE";
            case 1 -> field + " IS NOT NULL";
            case 2 -> "(" + field + " IS NULL OR " + low + ")";
            case 3 -> high;
            default -> low + " AND " + high;
          });
    }
    return String.join(" AND ", sides);
  }

  @Test
  void theIndexFindsEveryMatchThatAScanDoes() {
    Awkward awkward = new Awkward(3);
    for (int round = 0; round < 15; round++) {
      Disjunction predicate = new Disjunction(List.of());
      for (int i = 0; i < 150; i++) {
        List<Term> query = terms(awkward.narrow());
        for (Algorithm algorithm : List.of(Algorithm.QC, Algorithm.EM)) {
          for (Term term : query) {
            assertThat(variants(algorithm).stream().map(m -> m.implies(term, predicate)).distinct())
                .hasSize(1);
          }
        }
        Disjunction scanned = new Disjunction(predicate.terms());
        new Matching(Algorithm.HSR, Access.SCAN, true, 0).widen(scanned, query);
        Matching.of(Algorithm.HSR).widen(predicate, query);
        assertThat(predicate.terms()).isEqualTo(scanned.terms());
      }
    }
  }

  @Test
  void outOfBudgetExactMatchingSaysSoAndClaimsNothing() {
    Disjunction stream = new Disjunction(terms(POSTER_STREAM));
    Match match =
        new Matching(Algorithm.EM, Access.INDEX, true, 0).match(stream, terms(POSTER_QUERY));
    assertThat(match).isEqualTo(new Match(terms(POSTER_QUERY), true));
  }

  @Test
  void aResidualCoversOnlyWhatDemandsAsMuch() {
    Disjunction stream = new Disjunction(terms("a > 0 AND a < b OR a <= 0 AND a < b"));
    Matching exact = Matching.of(Algorithm.EM);
    assertThat(exact.match(stream, terms("a > -5 AND a * b > 2 AND a < b")).implied()).isTrue();
    assertThat(exact.match(stream, terms("a > -5 AND a * b > 2")).implied()).isFalse();
    assertThat(exact.match(stream, terms("a > 1")).implied()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void complexRelaxationStretchesTheBoxThatAddsTheFewestSampledReadings(Access access) {
    List<Term> stream = terms("a BETWEEN 0 AND 1 AND b > 0 OR a BETWEEN 20 AND 21 AND b > 0");
    for (int crowd : List.of(5, 15)) {
      Batch sample =
          Batch.of(
              IntStream.range(0, 50).mapToObj(i -> Reading.of("a", crowd, "b", 1 + i)).toList());
      Disjunction predicate = new Disjunction(stream);
      predicate.weighBy(() -> sample);
      new Matching(Algorithm.HCR, access, true, 0).widen(predicate, terms("a = 10 AND b > 0"));
      assertThat(rows(sample, predicate.terms()).stream()).isEmpty();
    }
  }
}
