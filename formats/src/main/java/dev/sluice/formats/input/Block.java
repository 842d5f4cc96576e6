package dev.sluice.formats.input;

import java.util.Arrays;

/**
 * Rows of a table, with their cells laid end to end in one reused array. Blanks round a cell are
 * cut, unless they lie inside its quotes.
 *
 * <p>The loops that fill and read a block take its arrays directly. Cell {@code i} is {@code chars}
 * from {@code bounds[i]} to {@link #end}, where one character that ends no line parts it from the
 * next, so that a line can be copied in whole. A space follows a row's last cell. Row {@code r} has
 * the cells from {@code firstCells[r]} to {@code firstCells[r + 1]}. Cells after the last row
 * belong to the open one.
 */
final class Block {
  /** The most cells that one row may have. */
  static final int MAX_ROW_CELLS = 1 << 15;

  // A full block stays in a core's cache while one column after another is read.
  private static final int FULL_ROWS = 1024;
  private static final int FULL_CHARS = 1 << 17;
  private static final int FULL_CELLS = 1 << 15;
  private static final int FIRST_ROWS = 4;

  char[] chars = {};
  int[] bounds = {0};
  boolean[] quoted = {};
  int[] firstCells = new int[FIRST_ROWS + 1];

  private int[] filledSizes = new int[FIRST_ROWS];
  private long[] lines = new long[FIRST_ROWS];
  private boolean[] padded = new boolean[FIRST_ROWS];
  private int size;

  /** Returns the number of closed rows. */
  int size() {
    return size;
  }

  /** Returns the number of cells in the closed rows, which is the open row's first. */
  int cellCount() {
    return firstCells[size];
  }

  /** Returns where a cell's characters end. */
  int end(int cell) {
    return bounds[cell + 1] - 1;
  }

  long line(int row) {
    return lines[row];
  }

  /** Returns the number of a row's cells up to the last that is not empty. */
  int filledSize(int row) {
    return filledSizes[row];
  }

  /** Returns whether a blank follows one of a row's delimiters. */
  boolean isPadded(int row) {
    return padded[row];
  }

  boolean isFull() {
    return size == FULL_ROWS || cellCount() >= FULL_CELLS || bounds[cellCount()] >= FULL_CHARS;
  }

  void clear() {
    Arrays.fill(quoted, 0, cellCount(), false);
    size = 0;
  }

  /** Lets the block hold so many characters and cells in all. */
  void makeRoom(int charCount, int cellCount) {
    if (charCount > chars.length) {
      chars = Arrays.copyOf(chars, Math.max(charCount, 2 * chars.length));
    }
    if (cellCount > quoted.length) {
      quoted = Arrays.copyOf(quoted, Math.max(cellCount, 2 * quoted.length));
      bounds = Arrays.copyOf(bounds, quoted.length + 1);
    }
  }

  /** Takes back what was written of the open row, which reached up to a cell. */
  void dropOpenRow(int endCell) {
    Arrays.fill(quoted, cellCount(), endCell, false);
  }

  /** Closes the open row before a cell. A row of empty cells is dropped. */
  void closeRow(int endCell, long line, boolean isPadded) {
    int first = cellCount();
    int filled = endCell;
    while (filled > first && bounds[filled - 1] == end(filled - 1)) {
      filled--;
    }
    if (filled == first) {
      dropOpenRow(endCell);
      return;
    } else if (size == lines.length) {
      growRows();
    }
    filledSizes[size] = filled - first;
    lines[size] = line;
    padded[size] = isPadded;
    firstCells[++size] = endCell;
  }

  private void growRows() {
    firstCells = Arrays.copyOf(firstCells, 2 * size + 1);
    filledSizes = Arrays.copyOf(filledSizes, 2 * size);
    lines = Arrays.copyOf(lines, 2 * size);
    padded = Arrays.copyOf(padded, 2 * size);
  }
}
