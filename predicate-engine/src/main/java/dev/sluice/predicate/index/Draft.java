package dev.sluice.predicate.index;

import java.util.Arrays;

/**
 * The grid that suits some tiles, and where they fall in it: a {@link Cell} that is not yet built.
 *
 * <p>More bins shorten a reading's scan, but copy more tiles. The grid chosen makes the product of
 * the two least, for tiles of the mean shape that are spread evenly.
 *
 * @param copies for each tile, its {@link Grid#copies}
 * @param entries how many copies there are in all
 */
@SuppressWarnings("ArrayRecordComponent") // Working data, never compared.
record Draft(long[] grid, long[][] copies, int[] binSizes, int entries) {
  /** Reaching a bin takes as long as scanning this many entries. */
  private static final double REACH_ENTRIES = 12;

  /** A bin takes the memory of this many entries. */
  private static final double BIN_ENTRIES = 0.5;

  /** The most entries that a cell is built with, for each of its tiles. */
  private static final int MAX_COPIES = 4;

  /** Drafts a cell for one or more tiles, whose bounds in each dimension are given. */
  static Draft of(Lanes lanes, TileStore store, long[] tiles, Extents[] extents) {
    double[] widths = Arrays.stream(extents).mapToDouble(Extents::crowding).toArray();
    int maxBins = Sieve.suits(lanes, tiles.length) ? 1 : tiles.length;
    while (true) {
      long[] grid = Grid.of(lanes, extents, slices(widths, tiles.length, maxBins));
      int[] binSizes = new int[Grid.bins(grid, lanes)];
      long[][] copies = new long[tiles.length][];
      int entries = 0;
      for (int i = 0; i < tiles.length && entries <= MAX_COPIES * tiles.length; i++) {
        copies[i] = Grid.copies(grid, lanes, store, tiles[i]);
        for (int copy = 0; copy < copies[i].length; copy += 2, entries++) {
          binSizes[(int) copies[i][copy]]++;
        }
      }
      if (entries <= MAX_COPIES * tiles.length) {
        return new Draft(grid, copies, binSizes, entries);
      }
      // Some tiles are far larger than the mean.
      maxBins = binSizes.length / 2;
    }
  }

  /** Returns the number of entries in the fullest bin. */
  int fullest() {
    return Arrays.stream(binSizes).max().orElseThrow();
  }

  /** Adds one slice at a time, in the dimension where it gains the most, while any gains. */
  private static int[] slices(double[] widths, int tiles, int maxBins) {
    int[] slices = new int[widths.length];
    Arrays.fill(slices, 1);
    double least = cost(slices, widths, tiles, maxBins);
    while (true) {
      int best = -1;
      for (int d = 0; d < slices.length; d++) {
        slices[d]++;
        double cost = cost(slices, widths, tiles, maxBins);
        slices[d]--;
        if (cost < least) {
          least = cost;
          best = d;
        }
      }
      if (best < 0) {
        return slices;
      }
      slices[best]++;
    }
  }

  /** Returns a reading's time by the cell's memory, both counted in entries. */
  private static double cost(int[] slices, double[] widths, int tiles, int maxBins) {
    int bins = 1;
    double entries = tiles;
    for (int d = 0; d < slices.length; d++) {
      bins *= slices[d];
      entries *= 1 + widths[d] * (slices[d] - 1);
    }
    return bins > maxBins || entries > (MAX_COPIES - 0.5) * tiles
        ? Double.POSITIVE_INFINITY
        : (REACH_ENTRIES + entries / bins) * (entries + BIN_ENTRIES * bins);
  }
}
