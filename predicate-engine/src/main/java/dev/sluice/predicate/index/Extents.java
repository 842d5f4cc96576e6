package dev.sluice.predicate.index;

/** The exact bounds of some tiles in one dimension of a region, gathered side by side. */
@SuppressWarnings("ArrayRecordComponent") // Working data, never compared.
record Extents(double[] lows, double[] highs, double start, double end, double from, double to) {
  /**
   * Gathers the bounds. The region runs from {@code start} to {@code end}; {@code from} and {@code
   * to} mark the part of it in which the finite bounds lie, and are equal if there is none.
   */
  static Extents of(TileStore store, long[] tiles, int dimension, Region region) {
    double[] lows = new double[tiles.length];
    double[] highs = new double[tiles.length];
    for (int i = 0; i < tiles.length; i++) {
      lows[i] = store.low(tiles[i], dimension);
      highs[i] = store.high(tiles[i], dimension);
    }
    double least = Double.POSITIVE_INFINITY;
    double most = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < 2 * tiles.length; i++) {
      double bound = i < tiles.length ? lows[i] : highs[i - tiles.length];
      if (Double.isFinite(bound)) {
        least = bound < least ? bound : least;
        most = bound > most ? bound : most;
      }
    }
    double start = region.start(dimension);
    double end = region.end(dimension);
    double from = least > most ? 0 : Math.max(least, start);
    return new Extents(lows, highs, start, end, from, Math.max(from, Math.min(most, end)));
  }

  /** Returns the bounds of at most so many of the tiles, taken at even intervals. */
  Extents sample(int most) {
    int count = Math.min(most, lows.length);
    double[] someLows = new double[count];
    double[] someHighs = new double[count];
    for (int i = 0; i < count; i++) {
      someLows[i] = lows[i * lows.length / count];
      someHighs[i] = highs[i * lows.length / count];
    }
    return new Extents(someLows, someHighs, start, end, from, to);
  }

  /** Returns the length of the part in which the finite bounds lie. */
  double spread() {
    return Math.min(to - from, Double.MAX_VALUE);
  }

  /** Returns the mean share of the spread that one tile takes, from 0 to 1. */
  double crowding() {
    double sum = 0;
    for (int i = 0; i < lows.length; i++) {
      sum += Math.max(0, Math.min(highs[i], to) - Math.max(lows[i], from));
    }
    return spread() == 0 ? 1 : Math.min(1, sum / lows.length / spread());
  }

  /** Returns how many tiles lie on both sides of a cut. */
  int straddling(double cut) {
    int count = 0;
    for (int i = 0; i < lows.length; i++) {
      count += lows[i] < cut && highs[i] >= cut ? 1 : 0;
    }
    return count;
  }
}
