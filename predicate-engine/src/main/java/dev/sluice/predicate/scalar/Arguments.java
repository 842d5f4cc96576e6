package dev.sluice.predicate.scalar;

import java.util.Arrays;

/** The values passed to a {@link Function}. One thread reuses it from call to call. */
public final class Arguments {
  private Cell[] cells = {};
  private int size;

  /** Makes an empty list. */
  public Arguments() {}

  /** Forgets the values. */
  public void clear() {
    size = 0;
  }

  /** Returns the cell that takes the next value. */
  public Cell add() {
    if (size == cells.length) {
      Cell[] old = cells;
      cells = Arrays.copyOf(old, 2 * size + 2);
      Arrays.setAll(cells, i -> i < old.length ? old[i] : new Cell());
    }
    return cells[size++];
  }

  int size() {
    return size;
  }

  Cell cell(int index) {
    return cells[index];
  }

  double number(int index) {
    return cells[index].number();
  }

  long whole(int index) {
    return cells[index].whole();
  }

  String text(int index) {
    return cells[index].text();
  }
}
