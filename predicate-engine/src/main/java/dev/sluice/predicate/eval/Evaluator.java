package dev.sluice.predicate.eval;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.scalar.Truth;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import org.jspecify.annotations.Nullable;

/**
 * Computes expressions over one batch, resolving each path once. It costs next to nothing to make,
 * and belongs to one thread. No reading makes it throw: what does not fit is null or unknown.
 */
public final class Evaluator {
  /** Below this many rows, setting up a column's loop costs more than it saves. */
  private static final int MIN_COLUMN_ROWS = 3;

  private final Batch batch;
  private final Fields fields;
  private @Nullable Interpreter interpreter;

  /** Makes an evaluator for a batch. */
  public Evaluator(Batch batch) {
    this.batch = batch;
    this.fields = new Fields(batch);
  }

  /** Returns the batch. */
  public Batch batch() {
    return batch;
  }

  /** Returns the value of a path without {@code [*]} in every row, resolving names per reading. */
  public Column column(Path path) {
    return fields.column(path);
  }

  /**
   * Narrows the first {@code count} of {@code rows}, in place and in order, to those where the
   * condition is true; returns how many remain.
   */
  public int filter(Expr condition, int[] rows, int count) {
    if (count >= MIN_COLUMN_ROWS) {
      return new Selection(fields, interpreter()).keep(condition, true, rows, count, rows);
    }
    return interpreter().keep(condition, Truth.TRUE, rows, count, rows);
  }

  /** Returns whether the condition is true of one row. */
  public boolean test(Expr condition, int row) {
    return interpreter().truth(condition, row) == Truth.TRUE;
  }

  /** Returns the expression's value at the first {@code count} of {@code rows}; null is absent. */
  public Column evaluate(Expr expr, int[] rows, int count) {
    return new Projection(fields, interpreter()).evaluate(expr, rows, count);
  }

  private Interpreter interpreter() {
    if (interpreter == null) {
      interpreter = new Interpreter(fields);
    }
    return interpreter;
  }
}
