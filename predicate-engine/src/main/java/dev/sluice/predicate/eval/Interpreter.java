package dev.sluice.predicate.eval;

import dev.sluice.predicate.geo.Circle;
import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Expr.And;
import dev.sluice.predicate.query.Expr.AnyElement;
import dev.sluice.predicate.query.Expr.Arithmetic;
import dev.sluice.predicate.query.Expr.Between;
import dev.sluice.predicate.query.Expr.Call;
import dev.sluice.predicate.query.Expr.Case;
import dev.sluice.predicate.query.Expr.Cast;
import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.Contains;
import dev.sluice.predicate.query.Expr.DWithin;
import dev.sluice.predicate.query.Expr.Geofence;
import dev.sluice.predicate.query.Expr.In;
import dev.sluice.predicate.query.Expr.IsNull;
import dev.sluice.predicate.query.Expr.Like;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.Not;
import dev.sluice.predicate.query.Expr.Or;
import dev.sluice.predicate.query.Expr.TimeText;
import dev.sluice.predicate.query.Expr.When;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.scalar.Arguments;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Truth;
import dev.sluice.readings.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes any expression for one row. This is the definition of the language's meaning; the loops
 * over columns are shortcuts for its commonest cases. Values pass through registers that are made
 * once for each level of the tree, so a row allocates nothing but the text it computes.
 */
final class Interpreter {
  private final Fields fields;
  private final Registers top = new Registers();

  // What [*] stands for in the comparison being computed.
  private @Nullable Object element;

  /** The scratch space of one level of the tree. */
  private static final class Registers {
    final Cell first = new Cell();
    final Cell second = new Cell();
    private @Nullable Arguments arguments;
    private @Nullable Registers below;

    Registers below() {
      if (below == null) {
        below = new Registers();
      }
      return below;
    }

    Arguments arguments() {
      if (arguments == null) {
        arguments = new Arguments();
      }
      return arguments;
    }
  }

  Interpreter(Fields fields) {
    this.fields = fields;
  }

  /** Copies to {@code out}, which may be {@code rows}, the rows that have the wanted truth. */
  int keep(Expr condition, Truth wanted, int[] rows, int count, int[] out) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (truth(condition, rows[i]) == wanted) {
        out[kept++] = rows[i];
      }
    }
    return kept;
  }

  Truth truth(Expr condition, int row) {
    return truth(condition, row, top);
  }

  private Truth truth(Expr expr, int row, Registers r) {
    if (expr instanceof Compare compare) {
      return compare(compare.op(), load(compare.left(), row, r.first, r), compare.right(), row, r);
    } else if (expr instanceof And and) {
      return junction(and.operands(), Truth.FALSE, row, r);
    } else if (expr instanceof Or or) {
      return junction(or.operands(), Truth.TRUE, row, r);
    } else if (expr instanceof Not not) {
      return truth(not.operand(), row, r).not();
    } else if (expr instanceof Geofence fence) {
      return inside(fence, load(fence.lon(), row, r.first, r), load(fence.lat(), row, r.second, r));
    } else if (expr instanceof Like like) {
      Cell text = load(like.operand(), row, r.first, r);
      return text.kind() == Kind.TEXT
          ? Truth.of(like.pattern().matches(text.text()))
          : Truth.UNKNOWN;
    } else if (expr instanceof In in) {
      return in(in, row, r);
    } else if (expr instanceof IsNull isNull) {
      return Truth.of(load(isNull.operand(), row, r.first, r).isNull());
    } else if (expr instanceof Between between) {
      Cell value = load(between.operand(), row, r.first, r);
      return compare(Comparison.GE, value, between.low(), row, r)
          .and(compare(Comparison.LE, value, between.high(), row, r));
    } else if (expr instanceof AnyElement any) {
      Object outer = element;
      Truth found = anyElement(any, fields.column(any.elements().root()).get(row), 0, row, r);
      element = outer;
      return found;
    }
    return load(expr, row, r.first, r).truth();
  }

  private Truth junction(List<Expr> operands, Truth decisive, int row, Registers r) {
    Truth result = decisive.not();
    for (int i = 0; i < operands.size(); i++) {
      Truth next = truth(operands.get(i), row, r);
      if (next == decisive) {
        return next;
      } else if (next == Truth.UNKNOWN) {
        result = next;
      }
    }
    return result;
  }

  /** Compares a value, which must not be in the second register, with an expression. */
  private Truth compare(Comparison op, Cell left, Expr right, int row, Registers r) {
    if (right instanceof TimeText time && left.kind() == Kind.TIME) {
      r.second.setWord(Kind.TIME, time.epochNanos());
    } else {
      load(right, row, r.second, r);
    }
    return op.test(left, r.second);
  }

  private Truth in(In in, int row, Registers r) {
    Cell value = load(in.operand(), row, r.first, r);
    Truth found = in.members().test(value);
    List<Expr> computed = in.members().computed();
    for (int i = 0; i < computed.size() && found != Truth.TRUE; i++) {
      found = found.or(compare(Comparison.EQ, value, computed.get(i), row, r));
    }
    return found;
  }

  private static Truth inside(Geofence fence, Cell lon, Cell lat) {
    if (!lon.isNumber() || !lat.isNumber()) {
      return Truth.UNKNOWN;
    } else if (fence instanceof Contains contains) {
      return Truth.of(contains.outline().contains(lon.number(), lat.number()));
    }
    return Circle.isPosition(lon.number(), lat.number())
        ? Truth.of(((DWithin) fence).circle().contains(lon.number(), lat.number()))
        : Truth.UNKNOWN;
  }

  private Truth anyElement(AnyElement any, @Nullable Object value, int step, int row, Registers r) {
    List<Path.Step> steps = any.elements().steps();
    if (step == steps.size()) {
      element = value;
      return truth(any.condition(), row, r);
    } else if (!(steps.get(step) instanceof Path.Wildcard)) {
      return anyElement(any, Fields.step(value, steps.get(step)), step + 1, row, r);
    } else if (value instanceof List<?> list) {
      Truth found = Truth.FALSE;
      for (int i = 0; i < list.size() && found != Truth.TRUE; i++) {
        found = found.or(anyElement(any, list.get(i), step + 1, row, r));
      }
      return found;
    }
    return Truth.UNKNOWN;
  }

  /** Returns an expression's value, in a register that the next call overwrites. */
  Cell value(Expr expr, int row) {
    return load(expr, row, top.first, top);
  }

  /** Computes a value into {@code out}, and returns that. Only registers below {@code r} change. */
  private Cell load(Expr expr, int row, Cell out, Registers r) {
    if (expr instanceof Path path) {
      if (path.lastWildcard() < 0) {
        out.load(fields.column(path), row);
      } else {
        out.setValue(Fields.follow(element, path, path.lastWildcard() + 1));
      }
    } else if (expr instanceof Literal literal) {
      out.setValue(literal.value());
    } else {
      compute(expr, row, out, r.below());
    }
    return out;
  }

  private void compute(Expr expr, int row, Cell out, Registers r) {
    if (expr instanceof Arithmetic arithmetic) {
      Cell left = load(arithmetic.left(), row, r.first, r);
      arithmetic.op().apply(left, load(arithmetic.right(), row, r.second, r), out);
    } else if (expr instanceof Call call) {
      Arguments arguments = r.arguments();
      arguments.clear();
      for (int i = 0; i < call.arguments().size(); i++) {
        load(call.arguments().get(i), row, arguments.add(), r);
      }
      call.function().apply(arguments, out);
    } else if (expr instanceof Cast cast) {
      cast.type().convert(load(cast.operand(), row, out, r));
    } else if (expr instanceof Case choice) {
      load(chosen(choice, row, r), row, out, r);
    } else if (expr instanceof TimeText time) {
      out.setText(time.text());
    } else {
      out.setTruth(truth(expr, row, r));
    }
  }

  private Expr chosen(Case choice, int row, Registers r) {
    Cell subject = choice.subject() == null ? null : load(choice.subject(), row, r.first, r);
    for (int i = 0; i < choice.branches().size(); i++) {
      When branch = choice.branches().get(i);
      Truth taken =
          subject == null
              ? truth(branch.test(), row, r)
              : compare(Comparison.EQ, subject, branch.test(), row, r);
      if (taken == Truth.TRUE) {
        return branch.result();
      }
    }
    return choice.otherwise();
  }
}
