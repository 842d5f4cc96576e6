package dev.sluice.predicate.eval;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Expr.And;
import dev.sluice.predicate.query.Expr.Arithmetic;
import dev.sluice.predicate.query.Expr.Between;
import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.In;
import dev.sluice.predicate.query.Expr.IsNull;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.Not;
import dev.sluice.predicate.query.Expr.Or;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Truth;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a list of rows by a condition, a column at a time, so that the tree is walked once for a
 * batch and not once for a row. Each operand of AND or OR sees only the rows still undecided. NOT
 * turns the question round, to which rows are false, so unknown needs no representation.
 *
 * <p>Each method copies the rows that it keeps, in order, to {@code out}, which may be {@code rows}
 * itself, and returns their number.
 */
final class Selection {
  private static final int NO_VALUE = Kind.ABSENT.bit() | Kind.NULL.bit();

  private final Fields fields;
  private final Interpreter interpreter;
  private final Cell first = new Cell();
  private final Cell second = new Cell();

  /** An operand's values: that of {@code rows[i]} is the column's cell {@code cells[i]}. */
  private static final class Operand {
    final Column column;
    final int[] cells;

    Operand(Column column, int[] cells) {
      this.column = column;
      this.cells = cells;
    }
  }

  Selection(Fields fields, Interpreter interpreter) {
    this.fields = fields;
    this.interpreter = interpreter;
  }

  /** Keeps the rows where the condition is {@code wanted}; never those where it is unknown. */
  int keep(Expr condition, boolean wanted, int[] rows, int count, int[] out) {
    if (condition instanceof Compare compare) {
      return compare(compare, wanted, rows, count, out);
    } else if (condition instanceof And || condition instanceof Or) {
      return condition instanceof And == wanted
          ? everyOperand(condition.children(), wanted, rows, count, out)
          : someOperand(condition.children(), wanted, rows, count, out);
    } else if (condition instanceof Not not) {
      return keep(not.operand(), !wanted, rows, count, out);
    } else if (condition instanceof Literal) {
      int kept = interpreter.truth(condition, 0) == Truth.of(wanted) ? count : 0;
      System.arraycopy(rows, 0, out, 0, kept);
      return kept;
    } else if (condition instanceof IsNull isNull && isColumn(isNull.operand())) {
      return ofKinds(
          operand(isNull.operand(), rows, count), wanted ? NO_VALUE : ~NO_VALUE, rows, count, out);
    } else if (condition instanceof Between between && isColumn(between.operand())) {
      List<Expr> sides =
          List.of(
              new Compare(Comparison.GE, between.operand(), between.low()),
              new Compare(Comparison.LE, between.operand(), between.high()));
      return keep(new And(sides), wanted, rows, count, out);
    } else if (condition instanceof In in
        && isColumn(in.operand())
        && in.members().computed().isEmpty()) {
      return in(in, Truth.of(wanted), rows, count, out);
    }
    return interpreted(condition, Truth.of(wanted), rows, count, out);
  }

  private int everyOperand(List<Expr> operands, boolean wanted, int[] rows, int count, int[] out) {
    int kept = count;
    for (int i = 0; i < operands.size() && kept > 0; i++) {
      kept = keep(operands.get(i), wanted, i == 0 ? rows : out, kept, out);
    }
    return kept;
  }

  private int someOperand(List<Expr> operands, boolean wanted, int[] rows, int count, int[] out) {
    int[] undecided = Arrays.copyOf(rows, count);
    int[] found = new int[count + 1];
    int left = count;
    for (int i = 0; i < operands.size() && left > 0; i++) {
      int hits = keep(operands.get(i), wanted, undecided, left, found);
      left = hits == 0 ? left : without(undecided, left, found, hits, undecided);
    }
    System.arraycopy(undecided, 0, found, 0, left);
    return without(rows, count, found, left, out);
  }

  /** Keeps the rows that are not in {@code some}, a subsequence of them with room for one more. */
  private static int without(int[] rows, int count, int[] some, int someCount, int[] out) {
    some[someCount] = -1;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      int difference = row ^ some[i - kept];
      out[kept] = row;
      kept += (difference | -difference) >>> 31;
    }
    return kept;
  }

  /** Returns whether the expression is cheaper as a whole column than row by row. */
  private static boolean isColumn(Expr expr) {
    return expr instanceof Path || expr instanceof Arithmetic;
  }

  private Operand operand(Expr expr, int[] rows, int count) {
    if (expr instanceof Path path) {
      return new Operand(fields.column(path), rows);
    }
    int[] cells = new int[count];
    Arrays.setAll(cells, i -> i);
    return new Operand(new Projection(fields, interpreter).evaluate(expr, rows, count), cells);
  }

  private int compare(Compare compare, boolean wanted, int[] rows, int count, int[] out) {
    Comparison op = wanted ? compare.op() : compare.op().negated();
    if (isColumn(compare.left())
        && compare.right() instanceof Literal literal
        && literal.value() != null
        && !(literal.value() instanceof String)) {
      Operand left = operand(compare.left(), rows, count);
      first.setValue(literal.value());
      return new Threshold(op, first).keep(left.column, left.cells, rows, count, out);
    } else if (!isColumn(compare.left()) || !isColumn(compare.right())) {
      return interpreted(compare, Truth.of(wanted), rows, count, out);
    }
    Operand left = operand(compare.left(), rows, count);
    Operand right = operand(compare.right(), rows, count);
    int kept = 0;
    for (int i = 0; i < count; i++) {
      first.load(left.column, left.cells[i]);
      second.load(right.column, right.cells[i]);
      out[kept] = rows[i];
      kept += op.test(first, second) == Truth.TRUE ? 1 : 0;
    }
    return kept;
  }

  private static int ofKinds(Operand operand, int kindMask, int[] rows, int count, int[] out) {
    byte[] kinds = operand.column.kinds();
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int kind = kinds[operand.cells[i]];
      out[kept] = rows[i];
      kept += (kindMask >> kind) & 1;
    }
    return kept;
  }

  private int in(In in, Truth wanted, int[] rows, int count, int[] out) {
    Operand operand = operand(in.operand(), rows, count);
    if (in.operand() instanceof Path && repeatsText(operand.column, count)) {
      return byDictionary(in, operand.column, wanted, rows, count, out);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      first.load(operand.column, operand.cells[i]);
      out[kept] = rows[i];
      kept += in.members().test(first) == wanted ? 1 : 0;
    }
    return kept;
  }

  private int interpreted(Expr condition, Truth wanted, int[] rows, int count, int[] out) {
    Path path = solePath(condition);
    return path != null && repeatsText(fields.column(path), count)
        ? byDictionary(condition, fields.column(path), wanted, rows, count, out)
        : interpreter.keep(condition, wanted, rows, count, out);
  }

  /** Returns the path that a condition reads, if it reads only one. */
  private static @Nullable Path solePath(Expr condition) {
    Path sole = null;
    List<Expr> pending = new ArrayList<>(condition.children());
    while (!pending.isEmpty()) {
      Expr next = pending.remove(pending.size() - 1);
      if (!(next instanceof Path path)) {
        pending.addAll(next.children());
      } else if (path.lastWildcard() >= 0 || (sole != null && !sole.equals(path))) {
        return null;
      } else {
        sole = path;
      }
    }
    return sole;
  }

  private static boolean repeatsText(Column column, int count) {
    return (column.kindMask() & Kind.TEXT.bit()) != 0 && column.objects().length < count;
  }

  /** Computes a condition that reads only this column once for each entry of its dictionary. */
  private int byDictionary(
      Expr condition, Column column, Truth wanted, int[] rows, int count, int[] out) {
    byte[] kinds = column.kinds();
    long[] words = column.words();
    byte text = Kind.TEXT.code();
    // 0 until known; then 1 to drop the row and 2 to keep it.
    byte[] known = new byte[column.objects().length];
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      int answer = kinds[row] == text ? known[(int) words[row]] : 0;
      if (answer == 0) {
        answer = interpreter.truth(condition, row) == wanted ? 2 : 1;
        if (kinds[row] == text) {
          known[(int) words[row]] = (byte) answer;
        }
      }
      out[kept] = row;
      kept += answer - 1;
    }
    return kept;
  }
}
