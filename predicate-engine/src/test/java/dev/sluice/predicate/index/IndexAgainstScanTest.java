package dev.sluice.predicate.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class IndexAgainstScanTest {
  static LongStream seeds() {
    return LongStream.range(0, 40);
  }

  /** Few fields make deep trees; many make hundreds of groups, and boxes too wide for a cell. */
  @ParameterizedTest
  @MethodSource("seeds")
  void answersAsTheScanDoesWhileItGrowsChurnsAndEmpties(long seed) {
    Random random = new Random(seed);
    Drift drift = new Drift(random, new int[] {1, 2, 2, 3, 4, 9}[(int) seed % 6]);
    Twins twins = new Twins();
    int matches = 0;
    for (int target : new int[] {3, 100, 2000, 2000, 200, 700, 10, 0}) {
      for (int i = twins.size() / 2; i > 0; i--) {
        twins.removeAny(random);
        twins.add(drift.condition());
      }
      while (twins.size() < target) {
        twins.add(drift.condition());
      }
      while (twins.size() > target) {
        twins.removeAny(random);
      }
      twins.census();
      matches += twins.check(drift.readings(40));
    }
    assertThat(matches).isPositive();
    assertThat(twins.index.groups().limit()).isZero();
    assertThat(twins.index.coordinates().width()).isOne();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void answersAsTheConditionsThemselvesDo(long seed) {
    Drift drift = new Drift(new Random(seed), 5);
    List<Expr> conditions = Stream.generate(drift::condition).limit(100).toList();
    SubscriptionIndex index = new SubscriptionIndex();
    conditions.forEach(condition -> index.add(Terms.of(condition)));
    Batch batch = drift.readings(50);
    Evaluator evaluator = new Evaluator(batch);
    Matches matches = new Matches(Integer.MAX_VALUE);
    index.match(evaluator, 0, batch.size(), matches);
    for (int row = 0; row < batch.size(); row++) {
      int at = row;
      assertThat(Twins.sortedIds(matches, row))
          .containsExactly(
              IntStream.range(0, 100)
                  .filter(id -> evaluator.test(conditions.get(id), at))
                  .toArray());
    }
  }
}
