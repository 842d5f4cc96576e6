package dev.sluice.predicate.eval;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Expr.Arithmetic;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Operator;
import dev.sluice.predicate.scalar.Order;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;

/** Computes an expression for some rows, as a column with a cell for each. */
final class Projection {
  private static final Object[] NO_OBJECTS = {};
  private static final byte INTEGER = Kind.INTEGER.code();
  private static final byte DOUBLE = Kind.DOUBLE.code();

  private final Fields fields;
  private final Interpreter interpreter;

  Projection(Fields fields, Interpreter interpreter) {
    this.fields = fields;
    this.interpreter = interpreter;
  }

  Column evaluate(Expr expr, int[] rows, int count) {
    if (expr instanceof Path path) {
      return withoutNulls(fields.column(path).gather(rows, count));
    } else if (expr instanceof Arithmetic arithmetic && count > 1) {
      return arithmetic(
          arithmetic.op(),
          operand(arithmetic.left(), rows, count),
          operand(arithmetic.right(), rows, count),
          count);
    }
    ColumnBuilder results = new ColumnBuilder(count);
    for (int i = 0; i < count; i++) {
      interpreter.value(expr, rows[i]).store(results, i);
    }
    return results.build(count);
  }

  /** Returns a column of {@code count} cells, or of one that stands for them all. */
  private Column operand(Expr expr, int[] rows, int count) {
    return evaluate(expr, rows, expr instanceof Literal ? 1 : count);
  }

  private static Column withoutNulls(Column column) {
    if ((column.kindMask() & Kind.NULL.bit()) == 0) {
      return column;
    }
    byte[] kinds = new byte[column.size()];
    for (int i = 0; i < kinds.length; i++) {
      kinds[i] = column.kind(i) == Kind.NULL ? Kind.ABSENT.code() : column.kinds()[i];
    }
    return Column.of(kinds.length, kinds, column.words(), column.objects());
  }

  private static Column arithmetic(Operator op, Column left, Column right, int count) {
    byte[] leftKinds = left.kinds();
    byte[] rightKinds = right.kinds();
    long[] leftWords = left.words();
    long[] rightWords = right.words();
    int leftMask = left.size() == 1 ? 0 : -1;
    int rightMask = right.size() == 1 ? 0 : -1;
    byte[] kinds = new byte[count];
    long[] words = new long[count];
    Cell exact = new Cell();
    for (int i = 0; i < count; i++) {
      byte leftKind = leftKinds[i & leftMask];
      byte rightKind = rightKinds[i & rightMask];
      long a = leftWords[i & leftMask];
      long b = rightWords[i & rightMask];
      if (leftKind == INTEGER && rightKind == INTEGER) {
        op.onIntegers(a, b, exact);
        kinds[i] = exact.kind().code();
        words[i] = exact.word();
      } else if (((1 << leftKind | 1 << rightKind) & ~Order.NUMBERS) == 0) {
        double result = op.onDoubles(number(leftKind, a), number(rightKind, b));
        if (Double.isFinite(result)) {
          kinds[i] = DOUBLE;
          words[i] = Double.doubleToRawLongBits(result);
        }
      }
    }
    return Column.of(count, kinds, words, NO_OBJECTS);
  }

  private static double number(byte kind, long word) {
    return kind == INTEGER ? (double) word : Double.longBitsToDouble(word);
  }
}
