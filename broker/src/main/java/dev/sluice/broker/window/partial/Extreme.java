package dev.sluice.broker.window.partial;

import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Order;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;

/** The least or greatest number; or time, where there is no number. */
final class Extreme implements Partial {
  private final boolean greatest;
  private Kind kind = Kind.ABSENT;
  private long word;

  Extreme(boolean greatest) {
    this.greatest = greatest;
  }

  @Override
  public void add(Inputs inputs, int row) {
    offer(inputs.values().kind(row), inputs.values().words()[row]);
  }

  @Override
  public void merge(Partial other) {
    Extreme extreme = (Extreme) other;
    offer(extreme.kind, extreme.word);
  }

  private void offer(Kind offered, long value) {
    int rank = rank(offered);
    if (rank > rank(kind) || (rank > 0 && rank == rank(kind) && beats(offered, value))) {
      kind = offered;
      word = value;
    }
  }

  private static int rank(Kind kind) {
    return (kind.bit() & Order.NUMBERS) != 0 ? 2 : kind == Kind.TIME ? 1 : 0;
  }

  /** Of equal numbers an integer wins, and the zeros differ, so that arrival decides nothing. */
  private boolean beats(Kind offered, long value) {
    int order;
    if (offered != kind) {
      order =
          offered == Kind.INTEGER
              ? Order.compare(value, Double.longBitsToDouble(word))
              : -Order.compare(word, Double.longBitsToDouble(value));
    } else if (kind == Kind.DOUBLE) {
      order = Double.compare(Double.longBitsToDouble(value), Double.longBitsToDouble(word));
    } else {
      order = Long.compare(value, word);
    }
    return order == 0 ? offered == Kind.INTEGER : (order > 0) == greatest;
  }

  @Override
  public int width() {
    return 1;
  }

  @Override
  public void write(ColumnBuilder[] columns, int first, int row) {
    columns[first].setWord(row, kind, word);
  }

  @Override
  public void read(Column[] columns, int first, int row) {
    offer(columns[first].kind(row), columns[first].words()[row]);
  }

  @Override
  public void result(Fold fold, Cell out) {
    out.setWord(kind, word);
  }

  @Override
  public long weight() {
    return 32;
  }
}
