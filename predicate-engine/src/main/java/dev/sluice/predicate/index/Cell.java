package dev.sluice.predicate.index;

import java.util.Arrays;

/**
 * A leaf: one {@code long[]}, of which a reading touches only the start and one run of entries.
 *
 * <pre>
 * header | {@link Grid} | {@link Bins} | {@link Sieve}, in some small cells
 * </pre>
 *
 * <p>A tile has an entry in each bin that it reaches. A cell can thus be large, which keeps the
 * trees small enough to stay in cache.
 *
 * <p>Each addition spends one credit. When credit or room runs out the cell is built anew, with a
 * grid and a size that fit its tiles of the day.
 */
final class Cell {
  /** No cell holds more tiles than this. */
  static final int MAX_SIZE = 4096;

  /** No bin holds more entries than this. */
  static final int MAX_BIN_SIZE = 256;

  // Where each part of the header starts. Its sign says whether there is a sieve.
  private static final int CAPACITY = 0;
  private static final int ROOM = 15;
  private static final int CREDIT = 30;
  private static final int SIZE = 45;
  private static final int PART = (1 << 15) - 1;

  private Cell() {}

  /** Returns a cell of one or more tiles. */
  static long[] of(Lanes lanes, long[] tiles, Draft draft) {
    int[] sizes = draft.binSizes();
    boolean sieved = Sieve.suits(lanes, tiles.length);
    int spare = draft.entries() / 5 + 1;
    int room = sieved ? Math.min(spare, Sieve.MAX_ENTRIES - tiles.length) : spare;
    // Never spent, so that the nearest bin with room is never far.
    int reserve = sizes.length / 2;
    int capacity = draft.entries() + room + reserve;
    int words = Grid.words(lanes) + sizes.length + 2 * capacity + (sieved ? Sieve.words(lanes) : 0);
    long[] cell = Arrays.copyOf(draft.grid(), words);
    cell[0] = sieved ? Long.MIN_VALUE : 0;
    change(cell, CAPACITY, capacity);
    change(cell, ROOM, room);
    change(cell, CREDIT, 2 * tiles.length + 2);
    change(cell, SIZE, tiles.length);
    Bins bins = bins(cell, lanes);
    bins.layOut(sizes, room + reserve);
    for (int i = 0; i < tiles.length; i++) {
      put(bins, tiles[i], draft.copies()[i]);
    }
    refillSieve(bins, lanes);
    return cell;
  }

  static int size(long[] cell) {
    return part(cell, SIZE);
  }

  static boolean hasSieve(long[] cell) {
    return cell[0] < 0;
  }

  /** Returns an entry's bounds, in {@link Lanes}. */
  static long bounds(long[] cell, int entry) {
    return cell[entry];
  }

  static long tile(long[] cell, int entry) {
    return cell[entry + part(cell, CAPACITY)];
  }

  /** Returns each tile once: by its first copy, which reaches back into no other bin. */
  static long[] tiles(long[] cell, Lanes lanes) {
    long[] tiles = new long[size(cell)];
    int found = 0;
    Bins bins = bins(cell, lanes);
    for (int bin = 0; bin < bins.count(); bin++) {
      int innerSides = Grid.innerSides(cell, lanes, bin);
      long run = bins.run(bin);
      for (int entry = Bins.start(run); entry < Bins.end(run); entry++) {
        if ((lanes.openBelow(bounds(cell, entry)) & innerSides) == 0) {
          tiles[found++] = tile(cell, entry);
        }
      }
    }
    return tiles;
  }

  /** Adds a tile, unless the cell is out of credit or room; returns whether it did. */
  static boolean offer(long[] cell, Lanes lanes, TileStore store, long tile) {
    long[] copies = Grid.copies(cell, lanes, store, tile);
    if (part(cell, CREDIT) == 0 || size(cell) == MAX_SIZE || part(cell, ROOM) < copies.length / 2) {
      return false;
    }
    Bins bins = bins(cell, lanes);
    for (int copy = 0; copy < copies.length; copy += 2) {
      if (bins.size((int) copies[copy]) == MAX_BIN_SIZE) {
        return false;
      }
    }
    put(bins, tile, copies);
    refillSieve(bins, lanes);
    change(cell, SIZE, 1);
    change(cell, CREDIT, -1);
    change(cell, ROOM, -copies.length / 2);
    return true;
  }

  /** Removes a tile that the cell holds. */
  static void remove(long[] cell, Lanes lanes, TileStore store, long tile) {
    long[] copies = Grid.copies(cell, lanes, store, tile);
    Bins bins = bins(cell, lanes);
    for (int copy = 0; copy < copies.length; copy += 2) {
      bins.remove((int) copies[copy], tile);
    }
    refillSieve(bins, lanes);
    change(cell, SIZE, -1);
    change(cell, ROOM, copies.length / 2);
  }

  /** Returns whether the cell uses so little of its room that it should be built anew. */
  static boolean isSparse(long[] cell) {
    return size(cell) == 0 || 3 * part(cell, ROOM) > 2 * part(cell, CAPACITY);
  }

  private static Bins bins(long[] cell, Lanes lanes) {
    return new Bins(cell, Grid.words(lanes), Grid.bins(cell, lanes), part(cell, CAPACITY));
  }

  private static void refillSieve(Bins bins, Lanes lanes) {
    if (hasSieve(bins.cell())) {
      Sieve.fill(bins.cell(), lanes, bins.run(0));
    }
  }

  private static void put(Bins bins, long tile, long[] copies) {
    for (int copy = 0; copy < copies.length; copy += 2) {
      bins.add((int) copies[copy], copies[copy + 1], tile);
    }
  }

  private static int part(long[] cell, int part) {
    return (int) (cell[0] >>> part) & PART;
  }

  private static void change(long[] cell, int part, long by) {
    cell[0] += by << part;
  }
}
