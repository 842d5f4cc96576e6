package dev.sluice.broker.client;

import java.util.Arrays;

/** Pairs of a row and a query that it matched, in row order. */
final class Hits {
  private int[] rows;
  private OpenQuery[] queries;
  private int size;

  Hits() {
    rows = new int[8];
    queries = new OpenQuery[8];
  }

  /** Wraps the rows that one query matched. */
  Hits(int[] rows, int size, OpenQuery query) {
    this.rows = rows;
    this.size = size;
    this.queries = new OpenQuery[size];
    Arrays.fill(queries, query);
  }

  void add(int row, OpenQuery query) {
    if (size == rows.length) {
      rows = Arrays.copyOf(rows, 4 * size);
      queries = Arrays.copyOf(queries, 4 * size);
    }
    rows[size] = row;
    queries[size++] = query;
  }

  int row(int index) {
    return rows[index];
  }

  OpenQuery query(int index) {
    return queries[index];
  }

  /** Returns the index of the first pair whose row is this one or later. */
  int indexOf(int row) {
    int low = 0;
    for (int high = size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (rows[middle] < row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
