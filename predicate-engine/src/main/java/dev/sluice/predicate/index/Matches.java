package dev.sluice.predicate.index;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Objects;

/**
 * The subscriptions that each of a run of rows satisfies. A row's ids are distinct, in an order
 * that is repeatable but means nothing.
 *
 * <p>It also holds a search's working memory, so keep one for each thread and pass it to any number
 * of indexes. It refers to the last batch and index that it served until it serves the next.
 */
public final class Matches {
  private final int limit;
  private final Search search = new Search();

  private int[] ids = new int[16];
  private int size;
  private int[] starts = new int[2];
  private int fromRow;
  private int rows;

  // A bit for each id, all clear between calls.
  private long[] seen = {};

  /** Makes an empty result that is full at {@code limit} ids. Its last row may carry it past. */
  public Matches(int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("the limit must be positive, not " + limit);
    }
    this.limit = limit;
  }

  /** Returns the first row that was matched. */
  public int fromRow() {
    return fromRow;
  }

  /** Returns the row after the last that was matched. */
  public int toRow() {
    return fromRow + rows;
  }

  /** Returns the number of ids, over all rows. */
  public int size() {
    return size;
  }

  /** Returns the index of a row's first id. */
  public int start(int row) {
    return starts[Objects.checkIndex(row - fromRow, rows)];
  }

  /** Returns the index after a row's last id. */
  public int end(int row) {
    return starts[Objects.checkIndex(row - fromRow, rows) + 1];
  }

  /** Returns the id at an index below {@link #size}. */
  public int id(int index) {
    return ids[Objects.checkIndex(index, size)];
  }

  Search search() {
    return search;
  }

  /** Empties the result, and opens its first row. */
  void begin(int from, int to) {
    Objects.checkFromToIndex(from, to, Integer.MAX_VALUE);
    if (to - from >= starts.length) {
      starts = IntArrays.grow(starts, to - from + 1, 0);
    }
    fromRow = from;
    rows = 0;
    size = 0;
  }

  /** Adds an id to the open row. */
  void add(int id) {
    add(id, 1);
  }

  /** Adds an id to the open row 0 times or 1, with no branch on which. */
  void add(int id, int times) {
    if (size == ids.length) {
      ids = IntArrays.grow(ids, size + 1);
    }
    ids[size] = id;
    size += times;
  }

  /** Leaves each id of the open row once. All of them are below {@code idLimit}. */
  void dropRepeats(int idLimit) {
    int start = starts[rows];
    if (size - start < 2) {
      return;
    }
    if (idLimit >>> 6 >= seen.length) {
      seen = LongArrays.grow(seen, (idLimit >>> 6) + 1);
    }
    int kept = start;
    for (int i = start; i < size; i++) {
      int id = ids[i];
      long word = seen[id >>> 6];
      seen[id >>> 6] = word | 1L << id;
      ids[kept] = id;
      kept += (int) (~word >>> id) & 1;
    }
    size = kept;
    for (int i = start; i < kept; i++) {
      seen[ids[i] >>> 6] = 0;
    }
  }

  /** Closes the open row, and opens the next. */
  void endRow() {
    starts[++rows] = size;
  }

  boolean isFull() {
    return size >= limit;
  }
}
