package dev.sluice.predicate.query;

import dev.sluice.predicate.query.Expr.Arithmetic;
import dev.sluice.predicate.query.Expr.Call;
import dev.sluice.predicate.query.Expr.Cast;
import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.TimeText;
import dev.sluice.predicate.scalar.Arguments;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Type;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.time.Instant;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Computes at parse time what no reading can change, so that it can bound a box. */
final class Constants {
  /** Longer results stay as calls, so that a short query cannot swell. */
  private static final int MAX_FOLDED_CHARS = 256;

  private Constants() {}

  static boolean isConstant(Expr expr) {
    return expr instanceof Literal || expr instanceof TimeText;
  }

  /** Returns whether the expression is a time whatever the reading. */
  static boolean isTime(Expr expr) {
    return (expr instanceof Path path && path.meta() == Meta.TIME)
        || expr instanceof WindowEdge
        || (expr instanceof Aggregate of && of.fold().picks() && isTime(of.argument()))
        || (expr instanceof Cast cast && cast.type() == Type.TIMESTAMP)
        || (expr instanceof Literal literal && literal.value() instanceof Instant);
  }

  /** Returns the text that a constant is, else null. */
  static @Nullable String text(Expr expr) {
    return value(expr) instanceof String text ? text : null;
  }

  /** Returns the value of a constant, else null. */
  static @Nullable Object value(Expr expr) {
    if (expr instanceof TimeText time) {
      return time.text();
    }
    return expr instanceof Literal literal ? literal.value() : null;
  }

  /** Returns the time that a constant spells, or refuses it. */
  static Expr time(Expr constant, Token at) {
    if (fold(new Cast(constant, Type.TIMESTAMP)) instanceof Literal time) {
      return time;
    }
    throw new QueryException(
        at,
        QueryException.shown(constant.sql())
            + " is not a time in the years 1678 to 2261; write one like '2026-01-31T09:00:00Z'");
  }

  /**
   * Returns the result of one operation on constants, or else the operation. A null result is not
   * folded, since it would print as a comparison with NULL, which is refused.
   */
  static Expr fold(Expr operation) {
    for (Expr operand : operation.children()) {
      if (!isConstant(operand)) {
        return operation;
      }
    }
    Cell result = new Cell();
    if (operation instanceof Compare compare) {
      result.setTruth(compare.op().test(cell(compare.left()), cell(compare.right())));
    } else if (operation instanceof Arithmetic arithmetic) {
      arithmetic.op().apply(cell(arithmetic.left()), cell(arithmetic.right()), result);
    } else if (operation instanceof Cast cast) {
      result = cell(cast.operand());
      cast.type().convert(result);
    } else if (operation instanceof Call call) {
      Arguments arguments = new Arguments();
      call.arguments().forEach(argument -> arguments.add().setValue(value(argument)));
      call.function().apply(arguments, result);
    }
    boolean swollen = result.kind() == Kind.TEXT && result.text().length() > MAX_FOLDED_CHARS;
    return result.isNull() || swollen ? operation : new Literal(result.value());
  }

  private static Cell cell(Expr constant) {
    return Cell.of(value(constant));
  }
}
