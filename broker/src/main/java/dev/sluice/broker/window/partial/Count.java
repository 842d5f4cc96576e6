package dev.sluice.broker.window.partial;

import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;

/** Counts the values that are not null. */
final class Count implements Partial {
  private long count;

  @Override
  public void add(Inputs inputs, int row) {
    count += inputs.values().kinds()[row] == Kind.ABSENT.code() ? 0 : 1;
  }

  @Override
  public void merge(Partial other) {
    count += ((Count) other).count;
  }

  @Override
  public int width() {
    return 1;
  }

  @Override
  public void write(ColumnBuilder[] columns, int first, int row) {
    columns[first].setLong(row, count);
  }

  @Override
  public void read(Column[] columns, int first, int row) {
    count = columns[first].words()[row];
  }

  @Override
  public void result(Fold fold, Cell out) {
    out.setLong(count);
  }

  @Override
  public long weight() {
    return 24;
  }
}
