package dev.sluice.predicate.index;

import dev.sluice.predicate.eval.Evaluator;

/**
 * Matches a block of rows in stages: reads their points, finds every group's cells for all of them,
 * sifts their bins, and only then checks any candidate. Each stage's cache misses thus overlap.
 */
final class Search {
  /** A block has about this many pairs of a row and a group, whose bins then stay in cache. */
  private static final int BLOCK_PROBES = 128;

  private final Points points = new Points();
  private final Probes probes = new Probes();
  private final Candidates candidates = new Candidates();

  /** Matches one row. Most rows of a selective index need no probe, and skip the later stages. */
  void matchRow(SubscriptionIndex index, Evaluator batch, int row, Matches out) {
    double[] point = points.read(index.coordinates(), batch, row);
    probes.clear();
    addProbes(index.groups(), point, 0);
    if (probes.count() == 0) {
      out.endRow();
    } else {
      follow(index, point, batch, row, 1, out);
    }
  }

  /** Matches at least one of these rows, from the first on; returns the row after the last. */
  int matchBlock(SubscriptionIndex index, Evaluator batch, int fromRow, int toRow, Matches out) {
    int rows = Math.min(toRow - fromRow, 1 + BLOCK_PROBES / (1 + index.groups().limit()));
    double[] point = points.read(index.coordinates(), batch, fromRow, fromRow + rows);
    probes.clear();
    for (int i = 0; i < rows; i++) {
      addProbes(index.groups(), point, i * index.coordinates().width());
    }
    return follow(index, point, batch, fromRow, rows, out);
  }

  private void addProbes(Groups groups, double[] point, int base) {
    for (int number = 0; number < groups.limit(); number++) {
      Group group = groups.find(number);
      int tree = group == null ? Forest.EMPTY : group.treeFor(point, base);
      if (tree != Forest.EMPTY) {
        probes.add(tree, number, base);
      }
    }
  }

  /** Takes the probes of some rows to their matches; returns the row after the last it ended. */
  private int follow(
      SubscriptionIndex index,
      double[] point,
      Evaluator batch,
      int fromRow,
      int rows,
      Matches out) {
    int width = index.coordinates().width();
    int words = 0;
    if (probes.count() > 0) {
      probes.descend(index.forest().nodes(), point);
      candidates.find(probes, index, point);
      words = candidates.count();
    }

    int word = 0;
    int row = fromRow;
    for (int base = 0; base < rows * width && !out.isFull(); base += width, row++) {
      for (; word < words && probes.base(candidates.probe(word)) == base; word++) {
        check(index, word, point, batch, row, out);
      }
      if (index.mayRepeat()) {
        out.dropRepeats(index.store().idLimit());
      }
      out.endRow();
    }
    return row;
  }

  /** Adds those of a word of candidates that hold their reading. */
  private void check(
      SubscriptionIndex index, int word, double[] point, Evaluator batch, int row, Matches out) {
    int probe = candidates.probe(word);
    long[] cell = index.forest().cell(probes.tree(probe));
    Group group = index.groups().get(probes.group(probe));
    long reading = candidates.reading(probe);
    for (long left = candidates.bits(word); left != 0; left &= left - 1) {
      int entry = candidates.firstEntry(word) + Long.numberOfTrailingZeros(left);
      long bounds = Cell.bounds(cell, entry);
      long tile = Cell.tile(cell, entry);
      int maybe = group.lanes().mayHold(bounds, reading);
      int surely = group.lanes().surelyHolds(bounds, reading);
      if (maybe == (surely & ~TileStore.restBit(tile))) {
        out.add(TileStore.id(tile), maybe);
      } else if ((surely == 1 || index.store().holds(tile, group.axes(), point, probes.base(probe)))
          && (TileStore.restBit(tile) == 0
              || SequentialScan.holds(index.store().rest(tile), batch, row))) {
        out.add(TileStore.id(tile));
      }
    }
  }
}
