package dev.sluice.broker.window.partial;

import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Values;

/** The first or last value that is not null: by time, then by origin, then in the log's order. */
final class Endmost implements Partial {
  private final boolean last;
  private final Cell value = new Cell();
  private long timeNanos;
  private long origin;
  private long position;
  private long objectBytes;

  Endmost(boolean last) {
    this.last = last;
  }

  @Override
  public void add(Inputs inputs, int row) {
    offer(inputs.values(), row, inputs.timesNanos()[row], inputs.origin(), inputs.positions()[row]);
  }

  @Override
  public void merge(Partial other) {
    Endmost end = (Endmost) other;
    if (!end.value.isNull() && moveTo(end.timeNanos, end.origin, end.position)) {
      value.set(end.value);
      objectBytes = end.objectBytes;
    }
  }

  private void offer(Column values, int row, long atNanos, long atOrigin, long atPosition) {
    Kind kind = values.kind(row);
    if (kind != Kind.ABSENT && moveTo(atNanos, atOrigin, atPosition)) {
      value.load(values, row);
      objectBytes = kind.isObject() ? Values.weight(values.get(row)) : 0;
    }
  }

  /** Takes a reading's place if it lies further out, and returns whether it does. */
  private boolean moveTo(long atNanos, long atOrigin, long atPosition) {
    int order = Long.compare(atNanos, timeNanos);
    order = order != 0 ? order : Long.compare(atOrigin, origin);
    order = order != 0 ? order : Long.compare(atPosition, position);
    if (!value.isNull() && (order > 0) != last) {
      return false;
    }
    timeNanos = atNanos;
    origin = atOrigin;
    position = atPosition;
    return true;
  }

  @Override
  public int width() {
    return 4;
  }

  @Override
  public void write(ColumnBuilder[] columns, int first, int row) {
    if (!value.isNull()) {
      value.store(columns[first], row);
      columns[first + 1].setWord(row, Kind.TIME, timeNanos);
      columns[first + 2].setLong(row, origin);
      columns[first + 3].setLong(row, position);
    }
  }

  @Override
  public void read(Column[] columns, int first, int row) {
    offer(
        columns[first],
        row,
        columns[first + 1].words()[row],
        columns[first + 2].words()[row],
        columns[first + 3].words()[row]);
  }

  @Override
  public void result(Fold fold, Cell out) {
    out.set(value);
  }

  @Override
  public long weight() {
    return 88 + objectBytes;
  }
}
