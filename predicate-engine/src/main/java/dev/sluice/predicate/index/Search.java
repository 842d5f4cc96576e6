package dev.sluice.predicate.index;

import dev.sluice.predicate.eval.Evaluator;

/**
 * Matches a block of rows in stages: reads their points, finds every group's cells for all of them,
 * fetches those cells, and only then scans any. Each stage's cache misses thus overlap.
 */
final class Search {
  /** A block has about this many pairs of a row and a group, whose cells then stay in cache. */
  private static final int BLOCK_PROBES = 128;

  private final Points points = new Points();
  private final Probes probes = new Probes();

  // Takes what is read only to fetch it, so that the compiler keeps the reads.
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  /** Matches at least one of these rows, from the first on; returns the row after the last. */
  int matchBlock(SubscriptionIndex index, Evaluator batch, int fromRow, int toRow, Matches out) {
    Groups groups = index.groups();
    int width = index.coordinates().width();
    int rows = toRow - fromRow;
    if (rows > 1) {
      rows = Math.min(rows, 1 + BLOCK_PROBES / (1 + groups.limit()));
    }
    double[] point = points.read(index.coordinates(), batch, fromRow, fromRow + rows);
    probes.clear();
    for (int base = 0; base < rows * width; base += width) {
      for (int number = 0; number < groups.limit(); number++) {
        Group group = groups.find(number);
        int tree = group == null ? Forest.EMPTY : group.treeFor(point, base);
        if (tree != Forest.EMPTY) {
          probes.add(tree, number, base);
        }
      }
    }
    if (probes.count() > 0) {
      probes.descend(index.forest().nodes(), point);
      fetch(index.forest());
    }

    int probe = probes.first();
    int row = fromRow;
    for (int base = 0; base < rows * width && !out.isFull(); base += width, row++) {
      for (; probe != Probes.END && probes.base(probe) == base; probe = probes.next(probe)) {
        if (probes.tree(probe) != Forest.EMPTY) {
          long[] cell = index.forest().cell(probes.tree(probe));
          int[] axes = groups.get(probes.group(probe)).axes();
          scan(cell, axes, point, base, index.store(), batch, row, out);
        }
      }
      if (index.mayRepeat()) {
        out.dropRepeats(index.store().idLimit());
      }
      out.endRow();
    }
    return row;
  }

  private void fetch(Forest forest) {
    long sum = 0;
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        long[] cell = forest.cell(probes.tree(probe));
        sum += cell[0] + cell[cell.length >> 2] + cell[cell.length >> 1];
      }
    }
    fetched = sum;
  }

  private void scan(
      long[] cell,
      int[] axes,
      double[] point,
      int base,
      TileStore store,
      Evaluator batch,
      int row,
      Matches out) {
    int dimensions = axes.length;
    long packed = Cell.packPoint(cell, axes, point, base);
    for (int first = 0; first < Cell.size(cell); first += Long.SIZE) {
      long left = Cell.candidates(cell, dimensions, first, packed);
      for (; left != 0; left &= left - 1) {
        int entry = first + Long.numberOfTrailingZeros(left);
        long tile = Cell.tile(cell, dimensions, entry);
        if ((Cell.surelyHolds(cell, dimensions, entry, packed)
                || store.holds(tile, axes, point, base))
            && (!TileStore.hasRest(tile) || SequentialScan.holds(store.rest(tile), batch, row))) {
          out.add(TileStore.id(tile));
        }
      }
    }
  }
}
