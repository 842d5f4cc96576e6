package dev.sluice.predicate.eval;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Runs SQL over every row of a batch. */
public final class Answers {
  private Answers() {}

  /** Returns the expression that a SELECT list of one item holds. */
  public static Expr expression(String sql) {
    return Query.parse("SELECT " + sql + " FROM readings").outputs().get(0).expr();
  }

  /** Returns the rows where a condition is true. */
  public static List<Integer> rows(Expr condition, Batch batch) {
    int[] rows = IntStream.range(0, batch.size()).toArray();
    int count = new Evaluator(batch).filter(condition, rows, rows.length);
    return Arrays.stream(rows, 0, count).boxed().toList();
  }

  /** Returns an expression's value in each row. */
  public static List<Object> values(Expr expr, Batch batch) {
    int[] rows = IntStream.range(0, batch.size()).toArray();
    Column column = new Evaluator(batch).evaluate(expr, rows, rows.length);
    return Arrays.stream(rows).mapToObj(column::get).toList();
  }
}
