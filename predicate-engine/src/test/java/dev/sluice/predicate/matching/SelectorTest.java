package dev.sluice.predicate.matching;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.box.Awkward;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.readings.Batch;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SelectorTest {
  @Test
  void standardAndIndexedEvaluationEqualTheEvaluatorAsThePredicateChanges() {
    List<Selector> selectors =
        List.of(
            new Selector(Access.SCAN, true),
            new Selector(Access.SCAN, false),
            new Selector(Access.INDEX, true),
            new Selector(Access.INDEX, false));
    Awkward awkward = new Awkward(1);
    Random random = new Random(1);
    for (int round = 0; round < 12; round++) {
      Disjunction predicate = new Disjunction(List.of());
      for (int step = 0; step < 40; step++) {
        Batch batch = awkward.readings(random.nextInt(200));
        int[] asked = Arrays.stream(Awkward.allRows(batch)).filter(row -> row % 7 != 3).toArray();
        BitSet expected = Awkward.rows(batch, Terms.condition(predicate.terms()));
        expected.and(Awkward.bits(asked, asked.length));
        for (Selector selector : selectors) {
          int[] rows = asked.clone();
          int count = selector.select(predicate, new Evaluator(batch), rows, rows.length);
          assertThat(Arrays.copyOf(rows, count)).isEqualTo(expected.stream().toArray());
        }
        for (int i = 0; i <= step / 2; i++) {
          Awkward.terms(awkward.narrow() + " AND " + awkward.narrow()).forEach(predicate::add);
        }
        List.copyOf(predicate.disjuncts()).stream()
            .filter(disjunct -> random.nextInt(20) == 0)
            .forEach(predicate::remove);
      }
    }
  }
}
