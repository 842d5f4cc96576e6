package dev.sluice.predicate.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** An index and a scan that are given the same changes, and must give the same answers. */
final class Twins {
  final SubscriptionIndex index = new SubscriptionIndex();

  private final SequentialScan scan = new SequentialScan();
  private final List<Integer> ids = new ArrayList<>();
  private final Matches found = new Matches(500);
  private final Matches expected = new Matches(1);

  int add(String condition) {
    return add(Expr.parse(condition));
  }

  int add(Expr condition) {
    List<Term> terms = Terms.of(condition);
    int id = index.add(terms);
    assertThat(scan.add(terms)).isEqualTo(id);
    ids.add(id);
    return id;
  }

  void removeAny(Random random) {
    Collections.swap(ids, random.nextInt(ids.size()), ids.size() - 1);
    remove(ids.remove(ids.size() - 1));
  }

  void removeOldest() {
    remove(ids.remove(0));
  }

  private void remove(int id) {
    index.remove(id);
    scan.remove(id);
  }

  int size() {
    assertThat(index.size()).isEqualTo(ids.size());
    return ids.size();
  }

  Census census() {
    return new Census(index, ids);
  }

  /** Matches a batch whole and row by row, against the scan; returns the number of matches. */
  int check(Batch batch) {
    Evaluator evaluator = new Evaluator(batch);
    List<int[]> answers = new ArrayList<>();
    for (int row = 0; row < batch.size(); row++) {
      scan.match(evaluator, row, expected);
      answers.add(sortedIds(expected, row));
      index.match(evaluator, row, found);
      assertThat(sortedIds(found, row)).as("%s", batch.reading(row)).isEqualTo(answers.get(row));
    }
    for (int from = 0; from < batch.size(); from = found.toRow()) {
      index.match(evaluator, from, batch.size(), found);
      for (int row = from; row < found.toRow(); row++) {
        assertThat(sortedIds(found, row)).as("%s", batch.reading(row)).isEqualTo(answers.get(row));
      }
    }
    return answers.stream().mapToInt(answer -> answer.length).sum();
  }

  static int[] sortedIds(Matches matches, int row) {
    return IntStream.range(matches.start(row), matches.end(row))
        .map(matches::id)
        .sorted()
        .toArray();
  }
}
