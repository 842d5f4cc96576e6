package dev.sluice.predicate.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.sluice.predicate.eval.RandomSql.Dialect;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Reading;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The oracle is each reading in a batch of its own, where no loop over a column runs. */
class BatchingTest {
  private static final int SEEDS = Integer.getInteger("seeds", 2000);

  private final List<Reading> readings = new RandomReadings(2).wild(120);
  private final Batch together = RandomReadings.batch(readings);
  private final List<Batch> apart =
      readings.stream().map(reading -> RandomReadings.batch(List.of(reading))).toList();

  @Test
  void whetherAReadingMatchesDependsOnNoOtherReadingAndNoUnwantedField() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Expr condition = Expr.parse(new RandomSql(seed, Dialect.WILD).condition(3));
      int[] rows = someRows(seed);
      int[] wanted =
          Arrays.stream(rows)
              .filter(row -> new Evaluator(apart.get(row)).test(condition, 0))
              .toArray();

      Evaluator evaluator = new Evaluator(FieldSet.of(condition).project(together));
      assertThat(Arrays.stream(rows).filter(row -> evaluator.test(condition, row)).toArray())
          .as("seed %d, by row: %s", seed, condition.sql())
          .isEqualTo(wanted);
      assertThat(Arrays.copyOf(rows, evaluator.filter(condition, rows, rows.length)))
          .as("seed %d, by column: %s", seed, condition.sql())
          .isEqualTo(wanted);
    }
  }

  @Test
  void aComputedValueDependsOnNoOtherReading() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Expr expr = Answers.expression(new RandomSql(seed, Dialect.WILD).expression(3));
      int[] rows = someRows(seed);

      Column column = new Evaluator(together).evaluate(expr, rows, rows.length);

      assertThat(column.kindMask() & Kind.NULL.bit()).isZero();
      assertThat(column.size()).isEqualTo(rows.length);
      for (int i = 0; i < rows.length; i++) {
        Object alone = Answers.values(expr, apart.get(rows[i])).get(0);
        // A reading compares bytes by content, also inside lists.
        if (!Reading.of("v", column.get(i)).equals(Reading.of("v", alone))) {
          fail(
              "seed %d: %s is %s in a batch, but %s alone", seed, expr.sql(), column.get(i), alone);
        }
      }
    }
  }

  private int[] someRows(int seed) {
    Random random = new Random(seed);
    int oneIn = new int[] {1, 1, 2, 60}[seed % 4];
    return IntStream.range(0, together.size()).filter(row -> random.nextInt(oneIn) == 0).toArray();
  }
}
