package dev.sluice.predicate.eval;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Join;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.scalar.Truth;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.util.List;
import java.util.Map;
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
    this(batch, new Fields(batch));
  }

  private Evaluator(Batch batch, Fields fields) {
    this.batch = batch;
    this.fields = fields;
  }

  /** Makes an evaluator for a join's pairs: each row of one batch with that row of the other. */
  public static Evaluator ofPairs(Join join, Batch left, Batch right) {
    Batch pairs = Batch.of(left.size(), List.of(), List.of());
    Map<String, Fields> sides =
        Map.of(join.left().alias(), new Fields(left), join.right().alias(), new Fields(right));
    return new Evaluator(pairs, new Fields(pairs, sides));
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
