package dev.sluice.predicate.index;

import java.util.Arrays;

/**
 * The layout of a leaf: one {@code long[]}, of which a reading touches only a few cache lines.
 *
 * <pre>
 * header | origin and scale, for each dimension | sieve | room | ... (bounds, tile) (bounds, tile)
 * </pre>
 *
 * <p>A tile's bounds are rounded to steps of the cell's own frame and packed in one word, as {@link
 * Lanes} describes. Rounding keeps order, so a poor frame costs only ties.
 *
 * <p>The sieve spares a reading most of those words. It divides each dimension into buckets, and
 * gives each bucket a bit for every entry that reaches into it; with no dimensions there is one.
 * The AND of a reading's buckets leaves its candidates. A cell can thus be large, which makes trees
 * shallow and copies few.
 *
 * <p>Each addition spends one credit. When credit or room runs out the cell is built anew, with a
 * frame and a size that fit its tiles of the day.
 */
final class Cell {
  /** No cell holds more tiles than this. */
  static final int MAX_SIZE = 256;

  // Where each part of the header starts, above the size.
  private static final int CREDIT = 12;
  private static final int CAPACITY = 24;
  private static final int BUCKET_WORDS = 36;
  private static final int BUCKET_BITS = 48;
  private static final int PART = (1 << 12) - 1;

  // Step 0 and the top step mean "unbounded"; the steps next to them, "outside the frame".
  private static final int MARGIN_STEPS = 2;

  /** By the number of dimensions. With more, tiles fill more of each and fine buckets tell less. */
  private static final int[] MAX_BUCKET_BITS = {0, 5, 6, 5, 4};

  private Cell() {}

  /** Returns a cell of one or more tiles, whose bounds in each dimension are given. */
  static long[] of(Lanes lanes, long[] tiles, Extents[] extents) {
    int dimensions = extents.length;
    int capacity = Math.min(MAX_SIZE, tiles.length + tiles.length / 4 + 1);
    int words = (capacity + Long.SIZE - 1) / Long.SIZE;
    int bucketBits = bucketBits(dimensions, capacity);
    int sieve = (Math.max(1, dimensions) * words) << bucketBits;
    long[] cell = new long[sieveAt(dimensions) + sieve + 2 * capacity];
    cell[0] =
        (2L * capacity) << CREDIT
            | (long) capacity << CAPACITY
            | (long) words << BUCKET_WORDS
            | (long) bucketBits << BUCKET_BITS;
    for (int d = 0; d < lanes.dimensions(); d++) {
      double scale = (lanes.topStep() - 2 * MARGIN_STEPS) / extents[d].spread();
      cell[1 + 2 * d] = Double.doubleToRawLongBits(extents[d].from());
      cell[2 + 2 * d] = Double.doubleToRawLongBits(Math.min(scale, Double.MAX_VALUE));
    }
    for (int i = 0; i < tiles.length; i++) {
      long bounds = 0;
      for (int d = 0; d < lanes.dimensions(); d++) {
        bounds |= pack(cell, lanes, d, extents[d].lows()[i], extents[d].highs()[i]);
      }
      append(cell, lanes, bounds, tiles[i]);
    }
    return cell;
  }

  /** Gives a cell at most one bucket in a dimension for every two entries. */
  private static int bucketBits(int dimensions, int capacity) {
    int fitting = Integer.numberOfTrailingZeros(Integer.highestOneBit(capacity / 2));
    return Math.min(fitting, MAX_BUCKET_BITS[dimensions]);
  }

  static int size(long[] cell) {
    return part(cell, 0);
  }

  static long[] tiles(long[] cell) {
    long[] tiles = new long[size(cell)];
    Arrays.setAll(tiles, entry -> tile(cell, entry));
    return tiles;
  }

  static long tile(long[] cell, int entry) {
    return cell[entryAt(cell, entry) + 1];
  }

  /** Returns an entry's bounds, in {@link Lanes}. */
  static long bounds(long[] cell, int entry) {
    return cell[entryAt(cell, entry)];
  }

  /** Adds a tile, unless the cell is full or out of credit; returns whether it did. */
  static boolean offer(long[] cell, Lanes lanes, TileStore store, long tile) {
    if (part(cell, CREDIT) == 0 || size(cell) == part(cell, CAPACITY)) {
      return false;
    }
    long bounds = 0;
    for (int d = 0; d < lanes.dimensions(); d++) {
      bounds |= pack(cell, lanes, d, store.low(tile, d), store.high(tile, d));
    }
    append(cell, lanes, bounds, tile);
    return true;
  }

  private static void append(long[] cell, Lanes lanes, long bounds, long tile) {
    put(cell, lanes, size(cell), bounds, tile);
    cell[0] += 1 - (1L << CREDIT);
  }

  /** Removes a tile that the cell holds. */
  static void remove(long[] cell, Lanes lanes, long tile) {
    int last = size(cell) - 1;
    int entry = last;
    while (tile(cell, entry) != tile) {
      if (--entry < 0) {
        throw new IllegalStateException("a tile is missing from its cell");
      }
    }
    flip(cell, lanes, entry);
    if (entry != last) {
      flip(cell, lanes, last);
      put(cell, lanes, entry, bounds(cell, last), tile(cell, last));
    }
    cell[0]--;
  }

  private static void put(long[] cell, Lanes lanes, int entry, long bounds, long tile) {
    cell[entryAt(cell, entry)] = bounds;
    cell[entryAt(cell, entry) + 1] = tile;
    flip(cell, lanes, entry);
  }

  /** Sets or clears an entry's bit in every bucket that it reaches. */
  private static void flip(long[] cell, Lanes lanes, int entry) {
    long header = cell[0];
    long bounds = bounds(cell, entry);
    int words = words(cell);
    if (lanes.dimensions() == 0) {
      cell[sieveAt(0) + entry / Long.SIZE] ^= 1L << entry;
    }
    for (int d = 0; d < lanes.dimensions(); d++) {
      int first = bucketAt(header, lanes, d, lanes.lowStep(bounds, d));
      int last = bucketAt(header, lanes, d, lanes.highStep(bounds, d));
      for (int bucket = first; bucket <= last; bucket += words) {
        cell[bucket + entry / Long.SIZE] ^= 1L << entry;
      }
    }
  }

  /** Returns whether the cell uses so little of its room that it should be built anew. */
  static boolean isSparse(long[] cell) {
    return 3 * size(cell) < part(cell, CAPACITY);
  }

  /** Reads the header and the frame, so that they are in cache for {@link #aim}. */
  static long fetchFrame(long[] cell) {
    return cell[0] + cell[Math.min(cell.length - 1, 2 * Lanes.MAX_DIMENSIONS)];
  }

  /**
   * Places a reading, whose coordinate in dimension d is {@code point[base + axes[d]]}.
   *
   * @param buckets takes where its bucket in each dimension starts, from {@code at}
   * @return the reading, in lanes
   */
  static long aim(
      long[] cell, Lanes lanes, int[] axes, double[] point, int base, int[] buckets, int at) {
    long header = cell[0];
    long packed = lanes.guards();
    // The constant bound has the compiler unroll the loop whole.
    for (int d = 0; d < Lanes.MAX_DIMENSIONS; d++) {
      if (d < axes.length) {
        int step = step(cell, lanes, d, point[base + axes[d]]);
        packed |= lanes.of(d, step, step);
        buckets[at + d] = bucketAt(header, lanes, d, step);
      } else {
        buckets[at + d] = d == 0 ? sieveAt(0) : buckets[at];
      }
    }
    return packed;
  }

  /** Reads the buckets that {@link #aim} found, so that they are in cache for {@link #sift}. */
  static long fetchBuckets(long[] cell, int[] buckets, int at) {
    int last = words(cell) - 1;
    long sum = 0;
    for (int d = 0; d < Lanes.MAX_DIMENSIONS; d++) {
      sum += cell[buckets[at + d]] + cell[buckets[at + d] + last];
    }
    return sum;
  }

  /** Returns how many words have a bit for each entry. */
  static int words(long[] cell) {
    return part(cell, BUCKET_WORDS);
  }

  /** Returns a bit for each of a word's 64 entries, set if it is in all of a reading's buckets. */
  static long sift(long[] cell, int[] buckets, int at, int word) {
    return cell[buckets[at] + word]
        & cell[buckets[at + 1] + word]
        & cell[buckets[at + 2] + word]
        & cell[buckets[at + 3] + word];
  }

  private static long pack(long[] cell, Lanes lanes, int d, double low, double high) {
    int top = lanes.topStep();
    return lanes.of(
        d,
        low == Double.NEGATIVE_INFINITY ? 0 : step(cell, lanes, d, low),
        high == Double.POSITIVE_INFINITY ? top : step(cell, lanes, d, high));
  }

  private static int step(long[] cell, Lanes lanes, int d, double coordinate) {
    double origin = Double.longBitsToDouble(cell[1 + 2 * d]);
    double scale = Double.longBitsToDouble(cell[2 + 2 * d]);
    int step = (int) ((coordinate - origin) * scale + MARGIN_STEPS);
    return Math.max(1, Math.min(step, lanes.topStep() - 1));
  }

  private static int bucketAt(long header, Lanes lanes, int d, int step) {
    int bucketBits = (int) (header >>> BUCKET_BITS);
    int bucket = d << bucketBits | step >>> (lanes.stepBits() - bucketBits);
    return sieveAt(lanes.dimensions()) + bucket * ((int) (header >>> BUCKET_WORDS) & PART);
  }

  private static int part(long[] cell, int from) {
    return (int) (cell[0] >>> from) & PART;
  }

  private static int sieveAt(int dimensions) {
    return 1 + 2 * dimensions;
  }

  private static int entryAt(long[] cell, int entry) {
    return cell.length - 2 - 2 * entry;
  }
}
