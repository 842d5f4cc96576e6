package dev.sluice.predicate.index;

import java.util.Arrays;

/**
 * The layout of a leaf: one {@code long[]}, so that reading it is one run of cache lines.
 *
 * <pre>
 * size and credit | origin and scale, for each dimension | packed bounds ... | tiles ...
 * </pre>
 *
 * <p>A tile's bounds are rounded to steps of the cell's own frame and packed in one word, two lanes
 * to a dimension: the low bound, and the high one counted from the top. A reading is packed alike,
 * with a guard bit above each lane. Subtracting the bounds then leaves every guard set only if the
 * reading may be inside; if one more can be taken from each lane, it surely is. Rounding keeps
 * order, so a poor frame costs only ties. A lane has 7 bits in four dimensions, and more in fewer.
 *
 * <p>Each addition spends one credit. When none is left the cell is built anew, with a frame and a
 * size that fit its tiles of the day.
 */
final class Cell {
  /** The most dimensions that a word has lanes for. */
  static final int MAX_DIMENSIONS = 4;

  /** No cell holds more tiles than this. */
  static final int MAX_SIZE = capacityFor(Splitter.LARGE_CELL);

  private static final int[] LANE_BITS = {1, 20, 16, 10, 8};
  private static final long[] LANE_ONES = new long[MAX_DIMENSIONS + 1];
  private static final long ONE_CREDIT = 1L << Integer.SIZE;

  // Step 0 and the top step mean "unbounded"; the steps next to them, "outside the frame".
  private static final int MARGIN_STEPS = 2;

  static {
    for (int dimensions = 0; dimensions <= MAX_DIMENSIONS; dimensions++) {
      for (int lane = 0; lane < 2 * dimensions; lane++) {
        LANE_ONES[dimensions] |= 1L << (lane * LANE_BITS[dimensions]);
      }
    }
  }

  private Cell() {}

  /** Returns a cell of these tiles, whose bounds in each dimension are given. */
  static long[] of(long[] tiles, Extents[] extents) {
    int dimensions = extents.length;
    int capacity = capacityFor(tiles.length);
    long[] cell = new long[boundsAt(dimensions) + 2 * capacity];
    cell[0] = (capacity - tiles.length) * ONE_CREDIT + tiles.length;
    for (int d = 0; d < dimensions; d++) {
      Extents along = extents[d];
      double scale = (topStep(dimensions) - 2 * MARGIN_STEPS) / along.spread();
      cell[1 + 2 * d] = Double.doubleToRawLongBits(along.from());
      cell[2 + 2 * d] = Double.doubleToRawLongBits(Math.min(scale, Double.MAX_VALUE));
      for (int i = 0; i < tiles.length; i++) {
        cell[boundsAt(dimensions) + i] |=
            pack(cell, dimensions, d, along.lows()[i], along.highs()[i]);
      }
    }
    System.arraycopy(tiles, 0, cell, tilesAt(cell, dimensions), tiles.length);
    return cell;
  }

  static int size(long[] cell) {
    return (int) cell[0];
  }

  static long[] tiles(long[] cell, int dimensions) {
    int at = tilesAt(cell, dimensions);
    return Arrays.copyOfRange(cell, at, at + size(cell));
  }

  /** Adds a tile, unless the cell is out of credit; returns whether it did. */
  static boolean offer(long[] cell, int dimensions, TileStore store, long tile) {
    if (cell[0] < ONE_CREDIT) {
      return false;
    }
    long bounds = 0;
    for (int d = 0; d < dimensions; d++) {
      bounds |= pack(cell, dimensions, d, store.low(tile, d), store.high(tile, d));
    }
    cell[boundsAt(dimensions) + size(cell)] = bounds;
    cell[tilesAt(cell, dimensions) + size(cell)] = tile;
    cell[0] += 1 - ONE_CREDIT;
    return true;
  }

  /** Removes a tile that the cell holds. */
  static void remove(long[] cell, int dimensions, long tile) {
    int tiles = tilesAt(cell, dimensions);
    int last = size(cell) - 1;
    int i = last;
    while (cell[tiles + i] != tile) {
      if (--i < 0) {
        throw new IllegalStateException("a tile is missing from its cell");
      }
    }
    cell[tiles + i] = cell[tiles + last];
    cell[boundsAt(dimensions) + i] = cell[boundsAt(dimensions) + last];
    cell[0]--;
  }

  /** Returns whether the cell uses so little of its room that it should be built anew. */
  static boolean isSparse(long[] cell, int dimensions) {
    return 3 * size(cell) < capacity(cell, dimensions);
  }

  /** Packs a reading, whose coordinate in dimension d is {@code point[base + axes[d]]}. */
  static long packPoint(long[] cell, int[] axes, double[] point, int base) {
    int dimensions = axes.length;
    long packed = guards(dimensions);
    for (int d = 0; d < dimensions; d++) {
      int step = step(cell, dimensions, d, point[base + axes[d]]);
      packed |= lanes(dimensions, d, step, step);
    }
    return packed;
  }

  /** Returns a bit for each of up to 64 entries, set if it may hold a packed reading. */
  static long candidates(long[] cell, int dimensions, int firstEntry, long point) {
    long guards = guards(dimensions);
    int from = boundsAt(dimensions) + firstEntry;
    long found = 0;
    for (int at = from + Math.min(size(cell) - firstEntry, Long.SIZE) - 1; at >= from; at--) {
      // No branch: which entries pass is as hard to predict as anything can be.
      found = 2 * found + (Long.numberOfTrailingZeros(~(point - cell[at]) & guards) >>> 6);
    }
    return found;
  }

  /** Returns whether a candidate holds the reading whatever the rounding hid. */
  static boolean surelyHolds(long[] cell, int dimensions, int entry, long point) {
    return (~(point - cell[boundsAt(dimensions) + entry] - LANE_ONES[dimensions])
            & guards(dimensions))
        == 0;
  }

  /** Returns the tile of a candidate. */
  static long tile(long[] cell, int dimensions, int entry) {
    return cell[tilesAt(cell, dimensions) + entry];
  }

  private static long pack(long[] cell, int dimensions, int d, double low, double high) {
    return lanes(
        dimensions,
        d,
        low == Double.NEGATIVE_INFINITY ? 0 : step(cell, dimensions, d, low),
        high == Double.POSITIVE_INFINITY ? topStep(dimensions) : step(cell, dimensions, d, high));
  }

  private static long lanes(int dimensions, int d, long lowStep, long highStep) {
    int bits = LANE_BITS[dimensions];
    return (lowStep | (topStep(dimensions) - highStep) << bits) << (2 * d * bits);
  }

  private static int step(long[] cell, int dimensions, int d, double coordinate) {
    double origin = Double.longBitsToDouble(cell[1 + 2 * d]);
    double scale = Double.longBitsToDouble(cell[2 + 2 * d]);
    int step = (int) ((coordinate - origin) * scale + MARGIN_STEPS);
    return Math.max(1, Math.min(step, topStep(dimensions) - 1));
  }

  private static int topStep(int dimensions) {
    return (1 << (LANE_BITS[dimensions] - 1)) - 1;
  }

  private static long guards(int dimensions) {
    return LANE_ONES[dimensions] << (LANE_BITS[dimensions] - 1);
  }

  private static int capacityFor(int size) {
    return size + size / 4 + 1;
  }

  private static int capacity(long[] cell, int dimensions) {
    return (cell.length - boundsAt(dimensions)) >> 1;
  }

  private static int boundsAt(int dimensions) {
    return 1 + 2 * dimensions;
  }

  private static int tilesAt(long[] cell, int dimensions) {
    return boundsAt(dimensions) + capacity(cell, dimensions);
  }
}
