package dev.sluice.broker.window.partial;

import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;

/** What one aggregate keeps of some of a group's readings. */
sealed interface Partial permits Count, Sum, Spread, Extreme, Endmost {
  /** Returns the partial of no readings. */
  static Partial empty(Fold fold) {
    return switch (fold) {
      case COUNT -> new Count();
      case SUM, AVG -> new Sum();
      case STDDEV -> new Spread();
      case MIN, MAX -> new Extreme(fold == Fold.MAX);
      case FIRST, LAST -> new Endmost(fold == Fold.LAST);
    };
  }

  /** Takes a reading's value. */
  void add(Inputs inputs, int row);

  /** Takes the readings of another partial of the same sort, which is left as it was. */
  void merge(Partial other);

  /** Returns the number of columns that it is written in. */
  int width();

  /** Writes itself to a row of the columns from {@code first} on. */
  void write(ColumnBuilder[] columns, int first, int row);

  /** Becomes what was written there, having been empty. */
  void read(Column[] columns, int first, int row);

  /** Computes an aggregate that this sort of partial serves. */
  void result(Fold fold, Cell out);

  /** Estimates its bytes in memory. */
  long weight();

  /** One aggregate's argument for some readings, and when and where each was stored. */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Inputs(Column values, long[] timesNanos, long[] positions, long origin) {}
}
