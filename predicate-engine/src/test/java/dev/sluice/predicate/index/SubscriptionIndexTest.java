package dev.sluice.predicate.index;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionIndexTest {
  private final SubscriptionIndex index = new SubscriptionIndex();
  private final Matches matches = new Matches(10);

  @Test
  void integersAndDoublesAreOneKindAndNothingIsRounded() {
    int seven = add("x = 7");
    int huge = add("x = 9007199254740993");
    int above = add("x > 9007199254740992");
    add("x = '7'");
    assertThat(match("x", 7.0)).containsExactly(seven);
    assertThat(match("x", 9007199254740992L)).isEmpty();
    assertThat(match("x", 9007199254740993L)).containsExactly(huge, above);
  }

  @Test
  void aSubscriptionIsReportedOnceHoweverManyOfItsTermsHold() {
    int id = add("x > 1 OR y > 1 OR (x > 0 AND y > 0)");
    assertThat(match("x", 2, "y", 2)).containsExactly(id);
  }

  @Test
  void anIdIsReusedAndForgetsItsFormerCondition() {
    add("y = 'kept'");
    int id = add("x = 'old' AND y LIKE '%z'");
    index.remove(id);
    assertThat(index.coordinates().texts().find("old")).isNaN();
    assertThat(add("x = 'new'")).isEqualTo(id);
    assertThat(match("x", "old", "y", "z")).isEmpty();
    assertThat(match("x", "new")).containsExactly(id);
  }

  @Test
  void removingAnUnknownIdIsRefusedAndChangesNothing() {
    int kept = add("x > 1");
    int gone = add("FALSE");
    index.remove(gone);
    for (int id : new int[] {gone, -1, 99}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> index.remove(id))
          .withMessage("nothing has the id " + id);
    }
    assertThat(match("x", 2)).containsExactly(kept);
  }

  @Test
  void matchingStopsAfterTheRowThatReachesTheLimit() {
    IntStream.range(0, 4).forEach(i -> add("x > 0"));
    Evaluator batch = new Evaluator(Batch.of(Collections.nCopies(9, Reading.of("x", 1))));
    index.match(batch, 2, 9, matches);
    assertThat(List.of(matches.fromRow(), matches.toRow(), matches.size()))
        .containsExactly(2, 5, 12);
  }

  @Test
  void oneResultServesSeveralIndexesAndSeesChangesWithinABatch() {
    Evaluator batch = new Evaluator(Batch.of(List.of(Reading.of("x", 1, "y", 5))));
    SubscriptionIndex other = new SubscriptionIndex();
    other.add(Terms.of(Expr.parse("y = 5")));
    int first = add("x = 5");
    other.match(batch, 0, matches);
    assertThat(matches.size()).isOne();
    index.match(batch, 0, matches);
    assertThat(matches.size()).isZero();
    index.remove(first);
    add("y > 4");
    index.match(batch, 0, matches);
    assertThat(matches.size()).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a BETWEEN 1 AND 2 AND b > 1.5 AND c < 0 AND d <> 3 AND e = 'x'",
        "a IN (1, 'one', TRUE) AND (b < 0 OR b > 90)"
      })
  void plainBoxesKeepNoTerm(String condition) {
    assertThat(index.store().tiles(add(condition))).isNotEmpty();
    assertThat(Tiler.tiles(Terms.of(Expr.parse(condition)))).allMatch(tile -> tile.rest() == null);
  }

  @Test
  void prefixesAreHashedRatherThanScanned() {
    Twins twins = new Twins();
    IntStream.range(100, 900).forEach(i -> twins.add("topic LIKE 'site/" + i + "/%'"));
    assertThat(twins.census().cells).isEqualTo(800);
    assertThat(twins.check(Batch.of(List.of(Reading.of("topic", "site/512/pump"))))).isOne();
  }

  @Test
  void longListsAreNeverMultipliedOut() {
    Twins twins = new Twins();
    twins.add("a IN " + evens(1000) + " AND b IN " + evens(1000) + " AND c IN " + evens(1000));
    assertThat(twins.census().tiles).isEqualTo(1000);
    twins.add("a IN " + evens(Tiler.MAX_TILES + 1));
    assertThat(twins.census().tiles).isEqualTo(1001);
    List<Reading> readings =
        IntStream.range(0, 4).mapToObj(i -> Reading.of("a", i, "b", i / 2, "c", 8)).toList();
    assertThat(twins.check(Batch.of(readings))).isEqualTo(3);
  }

  @Test
  void theSameHistoryGivesTheSameOrder() {
    assertThat(idsInOrderFound()).isNotEmpty().isEqualTo(idsInOrderFound());
  }

  private static int[] idsInOrderFound() {
    Drift drift = new Drift(new Random(3), 4);
    SubscriptionIndex index = new SubscriptionIndex();
    IntStream.range(0, 1000).forEach(i -> index.add(Terms.of(drift.condition())));
    Matches all = new Matches(Integer.MAX_VALUE);
    index.match(new Evaluator(drift.readings(20)), 0, 20, all);
    return IntStream.range(0, all.size()).map(all::id).toArray();
  }

  private static String evens(int count) {
    return IntStream.range(0, count).mapToObj(i -> "" + 2 * i).collect(joining(", ", "(", ")"));
  }

  private int add(String condition) {
    return index.add(Terms.of(Expr.parse(condition)));
  }

  private int[] match(Object... fields) {
    index.match(new Evaluator(Batch.of(List.of(Reading.of(fields)))), 0, matches);
    return Twins.sortedIds(matches, 0);
  }
}
