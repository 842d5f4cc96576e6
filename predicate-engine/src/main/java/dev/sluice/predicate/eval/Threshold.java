package dev.sluice.predicate.eval;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Order;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;

/**
 * Compares a column with a constant number, time or boolean, exactly and without branching on the
 * data. Real columns mix integers, doubles and gaps at random, where a branch would be
 * mispredicted.
 *
 * <p>Each cell's word maps to a long that orders as its value does. For each kind, the pivot is the
 * value of that kind nearest to the constant. All that is below the pivot is below the constant,
 * and likewise above; the pivot itself is compared once, exactly. So a cell's answer is one bit of
 * a small table, picked by its kind and its side of the pivot.
 */
final class Threshold {
  private static final int DOUBLE = Kind.DOUBLE.code();
  private static final int SIDES = 3;

  private final long wordPivot;
  private final long doublePivot;

  // For each kind's code, three bits: whether to keep what is below, at and above the pivot.
  private final int answers;

  Threshold(Comparison op, Cell constant) {
    if (constant.isNumber()) {
      boolean integer = constant.kind() == Kind.INTEGER;
      wordPivot = constant.whole();
      doublePivot = ordered(Double.doubleToRawLongBits(constant.number()), -1);
      int order = Order.compare(wordPivot, constant.number());
      answers =
          answers(op, Kind.INTEGER, integer ? 0 : order)
              | answers(op, Kind.DOUBLE, integer ? -order : 0);
    } else {
      wordPivot = constant.word();
      doublePivot = 0;
      answers = answers(op, constant.kind(), 0);
    }
  }

  private static int answers(Comparison op, Kind kind, int pivotOrder) {
    int bits = (op.holds(-1) ? 1 : 0) | (op.holds(pivotOrder) ? 2 : 0) | (op.holds(1) ? 4 : 0);
    return bits << (SIDES * kind.code());
  }

  /** Negates the magnitude of a negative double, which also makes the two zeros one. */
  private static long ordered(long word, long doubleMask) {
    long negative = (word >> 63) & doubleMask;
    return (word ^ (negative >>> 1)) - negative;
  }

  /** Returns 1 if a is less than b, else 0, also where the difference overflows. */
  private static int less(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> 63);
  }

  /** Copies to {@code out} each {@code rows[i]} whose cell, {@code cells[i]}, compares so. */
  int keep(Column column, int[] cells, int[] rows, int count, int[] out) {
    byte[] kinds = column.kinds();
    long[] words = column.words();
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int cell = cells[i];
      int kind = kinds[cell];
      long doubleMask = ((kind ^ DOUBLE) - 1L) >> 63;
      long value = ordered(words[cell], doubleMask);
      long pivot = wordPivot ^ ((wordPivot ^ doublePivot) & doubleMask);
      int side = 1 - less(value, pivot) + less(pivot, value);
      out[kept] = rows[i];
      kept += (answers >> (SIDES * kind + side)) & 1;
    }
    return kept;
  }
}
