package dev.sluice.broker.window.partial;

import dev.sluice.readings.Column;
import java.util.List;

/**
 * Sorts a batch's rows into classes that have one pane and the very same cells for keys. A text's
 * cell is its place in a dictionary, so this is far cheaper than writing and hashing each key. Two
 * classes may still have equal keys, such as 7 and 7.0.
 */
final class Likeness {
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  /** Each row's class. */
  final int[] classes;

  /** Each class's first row. */
  final int[] firstRows;

  /** The number of classes. */
  final int distinct;

  Likeness(List<Column> keys, long[] panes, int count) {
    Column[] columns = keys.toArray(new Column[0]);
    classes = new int[count];
    firstRows = new int[count];
    // A slot holds a class plus one. A newer class takes it over, which at worst splits the older.
    int[] slots = new int[4 * Integer.highestOneBit(count)];
    int shift = Long.numberOfLeadingZeros(slots.length) + 1;
    int made = 0;
    for (int row = 0; row < count; row++) {
      long hash = panes[row] * MIXER;
      for (Column column : columns) {
        hash = (hash + column.words()[row]) * MIXER;
      }
      int slot = (int) (hash >>> shift);
      if (slots[slot] == 0 || !alike(columns, panes, firstRows[slots[slot] - 1], row)) {
        firstRows[made++] = row;
        slots[slot] = made;
      }
      classes[row] = slots[slot] - 1;
    }
    distinct = made;
  }

  private static boolean alike(Column[] columns, long[] panes, int one, int other) {
    for (Column column : columns) {
      if (column.words()[one] != column.words()[other]
          || column.kinds()[one] != column.kinds()[other]) {
        return false;
      }
    }
    return panes[one] == panes[other];
  }
}
