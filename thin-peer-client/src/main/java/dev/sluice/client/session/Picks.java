package dev.sluice.client.session;

import java.util.Arrays;

/** The rows of a delivery that one subscription matched, each with its query's index. */
final class Picks {
  private static final int[] UNLISTED = {};
  private static final int FIRST_CAPACITY = 8;

  private int[] rowsAndQueries = UNLISTED;
  private int onlyQuery;
  private int size;

  /** Returns every row, each for the same query, with no list. */
  static Picks all(int rows, int query) {
    Picks picks = new Picks();
    picks.size = rows;
    picks.onlyQuery = query;
    return picks;
  }

  void add(int row, int query) {
    if (2 * size == rowsAndQueries.length) {
      rowsAndQueries = Arrays.copyOf(rowsAndQueries, 2 * Math.max(FIRST_CAPACITY, 2 * size));
    }
    rowsAndQueries[2 * size] = row;
    rowsAndQueries[2 * size + 1] = query;
    size++;
  }

  int size() {
    return size;
  }

  int row(int index) {
    return rowsAndQueries.length == 0 ? index : rowsAndQueries[2 * index];
  }

  int query(int index) {
    return rowsAndQueries.length == 0 ? onlyQuery : rowsAndQueries[2 * index + 1];
  }
}
