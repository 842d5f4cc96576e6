package dev.sluice.broker.window.partial;

import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/** The numbers' count and total, for {@code sum} and {@code avg}. */
final class Sum implements Partial {
  static final int WIDTH = 2 + ExactSum.WIDTH;

  private static final byte INTEGER = Kind.INTEGER.code();
  private static final byte DOUBLE = Kind.DOUBLE.code();

  private final ExactSum total = new ExactSum();
  private long count;
  private boolean hasDoubles;

  @Override
  public void add(Inputs inputs, int row) {
    byte kind = inputs.values().kinds()[row];
    long word = inputs.values().words()[row];
    if (kind == DOUBLE) {
      total.add(Double.longBitsToDouble(word));
      hasDoubles = true;
      count++;
    } else if (kind == INTEGER) {
      total.addInteger(word);
      count++;
    }
  }

  @Override
  public void merge(Partial other) {
    Sum sum = (Sum) other;
    total.add(sum.total);
    count += sum.count;
    hasDoubles |= sum.hasDoubles;
  }

  long count() {
    return count;
  }

  BigDecimal total() {
    return total.exact();
  }

  @Override
  public int width() {
    return WIDTH;
  }

  @Override
  public void write(ColumnBuilder[] columns, int first, int row) {
    columns[first].setLong(row, count);
    columns[first + 1].setLong(row, hasDoubles ? 1 : 0);
    total.write(columns, first + 2, row);
  }

  @Override
  public void read(Column[] columns, int first, int row) {
    count = columns[first].words()[row];
    hasDoubles = columns[first + 1].words()[row] != 0;
    total.read(columns, first + 2, row);
  }

  @Override
  public void result(Fold fold, Cell out) {
    double rounded = total.rounded();
    if (count == 0) {
      out.setNull();
    } else if (fold == Fold.AVG) {
      out.setDouble(
          Double.isFinite(rounded)
              ? rounded / (double) count
              : total().divide(BigDecimal.valueOf(count), MathContext.DECIMAL128).doubleValue());
    } else if (hasDoubles) {
      out.setDouble(rounded);
    } else if (Math.abs(rounded) < 0x1p53) {
      out.setLong((long) rounded);
    } else {
      BigInteger whole = total().toBigInteger();
      out.setValue(whole.bitLength() < Long.SIZE ? (Object) whole.longValue() : (Object) rounded);
    }
  }

  @Override
  public long weight() {
    return 32 + total.weight();
  }
}
