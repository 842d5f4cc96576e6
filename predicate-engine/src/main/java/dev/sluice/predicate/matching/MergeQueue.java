package dev.sluice.predicate.matching;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Finds the cheapest pair of terms to merge, as in agglomerative clustering.
 *
 * <p>Always merging the newest term would leave the first thousand as the only seeds, and the terms
 * of a later kind with nowhere to go. Weighing all pairs is quadratic. So each term is queued once,
 * with the best of its neighbours, and looks again only if it reaches the head after that neighbour
 * has gone. A merge then costs a few searches of the index.
 */
final class MergeQueue {
  record Pair(Disjunct first, Disjunct second, double cost) {}

  private final Set<Disjunct> live;
  private final Index index;
  private final Surplus surplus;
  private final List<Disjunct> unpaired;
  private final PriorityQueue<Pair> pairs =
      new PriorityQueue<>(Comparator.comparingDouble(Pair::cost));

  MergeQueue(Set<Disjunct> live, Index index, Surplus surplus) {
    this.live = live;
    this.index = index;
    this.surplus = surplus;
    this.unpaired = new ArrayList<>(live);
  }

  void add(Disjunct disjunct) {
    unpaired.add(disjunct);
  }

  /** Returns the cheapest pair among two or more terms. The caller removes both. */
  Pair take() {
    unpaired.forEach(this::pair);
    unpaired.clear();
    while (true) {
      Pair pair = pairs.remove();
      if (live.contains(pair.first) && live.contains(pair.second)) {
        return pair;
      }
      pair(pair.first);
    }
  }

  private void pair(Disjunct disjunct) {
    if (live.contains(disjunct)) {
      Merge merge =
          requireNonNull(
              surplus.cheapest(disjunct.term(), index.near(disjunct.term().box()), disjunct));
      pairs.add(new Pair(disjunct, merge.partner(), merge.cost()));
    }
  }
}
