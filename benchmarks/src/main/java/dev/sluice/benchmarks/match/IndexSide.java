package dev.sluice.benchmarks.match;

import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.index.Matches;
import dev.sluice.predicate.index.SubscriptionIndex;
import dev.sluice.readings.Batch;

/** Sluice's side: an index, filled one subscription at a time as a broker fills it. */
final class IndexSide {
  private final SubscriptionIndex index = new SubscriptionIndex();
  private final Matches matches = new Matches(1 << 16);

  /** Adds the workload's first subscriptions, whose ids are thus their numbers. */
  IndexSide(Workload workload, int population) {
    for (int number = 0; number < population; number++) {
      index.add(Terms.of(workload.filter(population, number).condition()));
    }
  }

  SubscriptionIndex index() {
    return index;
  }

  /** Matches each reading by a call of its own, and returns the {@link Digest}. */
  long matchSingly(Batch batch) {
    Evaluator evaluator = new Evaluator(batch);
    long digest = 0;
    for (int row = 0; row < batch.size(); row++) {
      digest += matchOne(evaluator, row);
    }
    return digest;
  }

  /** Matches one reading, and returns its part of the {@link Digest}. */
  long matchOne(Evaluator evaluator, int row) {
    index.match(evaluator, row, matches);
    return digest(row, 0, matches.size());
  }

  /** Matches the readings together, and returns the {@link Digest}. */
  long matchTogether(Batch batch) {
    Evaluator evaluator = new Evaluator(batch);
    long digest = 0;
    for (int from = 0; from < batch.size(); from = matches.toRow()) {
      index.match(evaluator, from, batch.size(), matches);
      for (int row = from; row < matches.toRow(); row++) {
        digest += digest(row, matches.start(row), matches.end(row));
      }
    }
    return digest;
  }

  /** Returns the mean number of matches of a reading. */
  double matchesPerReading(Batch batch) {
    Matches all = new Matches(Integer.MAX_VALUE);
    index.match(new Evaluator(batch), 0, batch.size(), all);
    return (double) all.size() / batch.size();
  }

  private long digest(int row, int start, int end) {
    long digest = 0;
    for (int i = start; i < end; i++) {
      digest += Digest.of(row, matches.id(i));
    }
    return digest;
  }
}
