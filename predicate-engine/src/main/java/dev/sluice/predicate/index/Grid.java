package dev.sluice.predicate.index;

/**
 * The start of a {@link Cell}, which divides it evenly into bins. A reading's bin is thus found by
 * arithmetic, where a tree would take a cache miss for each level.
 *
 * <pre>
 * the cell's header | slices in each dimension | origin and scale, for each dimension
 * </pre>
 *
 * <p>A coordinate has a place, in fixed point: the whole part is its slice, and the fraction gives
 * its step in the bin's {@link Lanes}. Places keep order, and the outer slices take all that lies
 * beyond, so a grid that fits poorly costs only time.
 */
final class Grid {
  private static final int SLICES = 1;
  private static final int FRAME = 2;
  private static final int SLICES_BITS = Long.SIZE / Lanes.MAX_DIMENSIONS;
  private static final int SLICES_MASK = (1 << SLICES_BITS) - 1;

  private Grid() {}

  /** Returns a grid over the finite bounds of some tiles, with so many slices in each dimension. */
  static long[] of(Lanes lanes, Extents[] extents, int[] slices) {
    long[] grid = new long[words(lanes)];
    for (int d = 0; d < extents.length; d++) {
      double scale = (slices[d] * Lanes.WHOLE - 2 * lanes.margin()) / extents[d].spread();
      grid[SLICES] |= (long) slices[d] << (d * SLICES_BITS);
      grid[FRAME + 2 * d] = Double.doubleToRawLongBits(extents[d].from());
      grid[FRAME + 2 * d + 1] = Double.doubleToRawLongBits(Math.min(scale, Double.MAX_VALUE));
    }
    return grid;
  }

  /** Returns how many words of a cell its grid takes, the header included. */
  static int words(Lanes lanes) {
    return FRAME + 2 * lanes.dimensions();
  }

  static int bins(long[] grid, Lanes lanes) {
    int bins = 1;
    for (int d = 0; d < lanes.dimensions(); d++) {
      bins *= slices(grid, d);
    }
    return bins;
  }

  /** Reads the grid, so that it is in cache for {@link #aim}. */
  static long fetch(long[] cell) {
    return cell[SLICES] + cell[Math.min(cell.length, FRAME + 2 * Lanes.MAX_DIMENSIONS) - 1];
  }

  /**
   * Places a reading, whose coordinate in dimension d is {@code point[base + axes[d]]}.
   *
   * @param bins takes where in the cell its bin's run is told, at {@code at}
   * @return the reading, in that bin's lanes
   */
  static long aim(
      long[] grid, Lanes lanes, int[] axes, double[] point, int base, int[] bins, int at) {
    long steps = 0;
    int bin = 0;
    // The constant bound has the compiler unroll the loop whole.
    for (int d = Lanes.MAX_DIMENSIONS - 1; d >= 0; d--) {
      if (d < axes.length) {
        int place = place(grid, lanes, d, point[base + axes[d]]);
        bin = bin * slices(grid, d) + slice(place);
        steps = lanes.push(steps, lanes.step(place));
      }
    }
    bins[at] = words(lanes) + bin;
    return lanes.reading(steps);
  }

  /** Returns two words for each bin that a tile reaches: its number, and the tile in its lanes. */
  static long[] copies(long[] grid, Lanes lanes, TileStore store, long tile) {
    long[] copies = {0, 0};
    for (int d = lanes.dimensions() - 1; d >= 0; d--) {
      double low = store.low(tile, d);
      double high = store.high(tile, d);
      int from = place(grid, lanes, d, low);
      int to = place(grid, lanes, d, high);
      int firstStep = low == Double.NEGATIVE_INFINITY ? 0 : lanes.step(from);
      int lastStep = high == Double.POSITIVE_INFINITY ? lanes.topStep() : lanes.step(to);
      int more = slice(to) - slice(from);
      long[] sliced = more == 0 ? copies : new long[copies.length * (more + 1)];
      int at = 0;
      for (int copy = 0; copy < copies.length; copy += 2) {
        for (int i = 0; i <= more; i++) {
          long sides = lanes.of(d, i == 0 ? firstStep : 0, i == more ? lastStep : lanes.topStep());
          sliced[at++] = copies[copy] * slices(grid, d) + slice(from) + i;
          sliced[at++] = copies[copy + 1] | sides;
        }
      }
      copies = sliced;
    }
    return copies;
  }

  /** Returns a bit for each dimension in which other bins come before this one. */
  static int innerSides(long[] grid, Lanes lanes, int bin) {
    int sides = 0;
    int rest = bin;
    for (int d = 0; d < lanes.dimensions(); d++) {
      sides |= rest % slices(grid, d) == 0 ? 0 : 1 << d;
      rest /= slices(grid, d);
    }
    return sides;
  }

  private static int place(long[] grid, Lanes lanes, int d, double coordinate) {
    double origin = Double.longBitsToDouble(grid[FRAME + 2 * d]);
    double scale = Double.longBitsToDouble(grid[FRAME + 2 * d + 1]);
    int place = (int) ((coordinate - origin) * scale + lanes.margin());
    return Math.max(0, Math.min(place, slices(grid, d) * Lanes.WHOLE - 1));
  }

  private static int slice(int place) {
    return place >>> Lanes.FRACTION_BITS;
  }

  private static int slices(long[] grid, int d) {
    return (int) (grid[SLICES] >>> (d * SLICES_BITS)) & SLICES_MASK;
  }
}
