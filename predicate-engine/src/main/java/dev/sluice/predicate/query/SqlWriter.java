package dev.sluice.predicate.query;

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
import dev.sluice.predicate.query.Expr.In;
import dev.sluice.predicate.query.Expr.IsNull;
import dev.sluice.predicate.query.Expr.Like;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.Not;
import dev.sluice.predicate.query.Expr.Or;
import dev.sluice.predicate.query.Expr.TimeText;
import dev.sluice.predicate.query.Expr.When;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Function;
import dev.sluice.predicate.scalar.Times;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** Prints expressions as canonical SQL, with only the parentheses that their shape needs. */
final class SqlWriter {
  // How tightly each form binds.
  private static final int OR = 0;
  private static final int AND = 1;
  private static final int TEST = 2;
  private static final int JOIN_TEXT = 3;
  private static final int SUM = 4;
  private static final int PRODUCT = 5;
  private static final int ATOM = 6;

  private final StringBuilder sql = new StringBuilder();

  private SqlWriter() {}

  static String write(Expr expr) {
    return new SqlWriter().add(expr, OR).sql.toString();
  }

  private static int binding(Expr expr) {
    if (expr instanceof Or) {
      return OR;
    } else if (expr instanceof And) {
      return AND;
    } else if (expr instanceof Arithmetic arithmetic) {
      return arithmetic.op().isProduct() ? PRODUCT : SUM;
    } else if (expr instanceof Call call) {
      return call.function().equals(Function.JOIN_TEXT) ? JOIN_TEXT : ATOM;
    }
    return expr instanceof Not
            || expr instanceof Compare
            || expr instanceof AnyElement
            || hasOwnNot(expr)
        ? TEST
        : ATOM;
  }

  private static boolean hasOwnNot(Expr expr) {
    return expr instanceof In
        || expr instanceof Like
        || expr instanceof IsNull
        || expr instanceof Between;
  }

  private SqlWriter add(String text) {
    sql.append(text);
    return this;
  }

  private SqlWriter add(Expr expr, int leastBinding) {
    if (binding(expr) < leastBinding) {
      return add("(").add(expr, OR).add(")");
    } else if (expr instanceof Path path) {
      return path(path);
    } else if (expr instanceof Literal literal) {
      return add(literal(literal.value()));
    } else if (expr instanceof WindowEdge edge) {
      return add(edge.field());
    } else if (expr instanceof Aggregate aggregate) {
      return aggregate.equals(Aggregate.COUNT_ALL)
          ? add("count(*)")
          : add(aggregate.fold().sql() + "(").add(aggregate.argument(), OR).add(")");
    } else if (expr instanceof TimeText time) {
      return add(Quoting.text(time.text()));
    } else if (expr instanceof Compare compare) {
      return add(compare.left(), JOIN_TEXT)
          .add(" " + compare.op().symbol() + " ")
          .add(compare.right(), JOIN_TEXT);
    } else if (expr instanceof And and) {
      return list(and.operands(), " AND ", TEST);
    } else if (expr instanceof Or or) {
      return list(or.operands(), " OR ", AND);
    } else if (expr instanceof Not not) {
      return hasOwnNot(not.operand())
          ? test(not.operand(), " NOT ")
          : add("NOT ").add(not.operand(), ATOM);
    } else if (expr instanceof AnyElement any) {
      return add(any.condition(), OR);
    }
    return hasOwnNot(expr) ? test(expr, " ") : computed(expr);
  }

  private SqlWriter test(Expr expr, String not) {
    add(expr.children().get(0), JOIN_TEXT);
    if (expr instanceof In in) {
      return add(not + "IN (").list(in.members().items(), ", ", JOIN_TEXT).add(")");
    } else if (expr instanceof Like like) {
      return add(not + "LIKE " + like.pattern());
    } else if (expr instanceof Between between) {
      return add(not + "BETWEEN ").list(List.of(between.low(), between.high()), " AND ", JOIN_TEXT);
    }
    return add(" IS" + not + "NULL");
  }

  private SqlWriter computed(Expr expr) {
    if (expr instanceof Arithmetic arithmetic) {
      return add(arithmetic.left(), binding(expr))
          .add(" " + arithmetic.op().symbol() + " ")
          .add(arithmetic.right(), binding(expr) + 1);
    } else if (expr instanceof Call call) {
      return binding(call) == JOIN_TEXT
          ? list(call.arguments(), " || ", SUM)
          : add(call.function().name() + "(").list(call.arguments(), ", ", OR).add(")");
    } else if (expr instanceof Cast cast) {
      return add("CAST(").add(cast.operand(), OR).add(" AS " + cast.type() + ")");
    } else if (expr instanceof Contains contains) {
      add("ST_Contains(" + Quoting.text(contains.outline().wkt()) + ", ");
      return list(expr.children(), ", ", OR).add(")");
    } else if (expr instanceof DWithin within) {
      add("ST_DWithin(").list(expr.children(), ", ", OR);
      add(", " + literal(within.circle().lon()) + ", " + literal(within.circle().lat()));
      return add(", " + literal(within.circle().metres()) + ")");
    }
    return choice((Case) expr);
  }

  private SqlWriter choice(Case choice) {
    add("CASE");
    if (choice.subject() != null) {
      add(" ").add(choice.subject(), OR);
    }
    for (When branch : choice.branches()) {
      add(" WHEN ").add(branch.test(), OR).add(" THEN ").add(branch.result(), OR);
    }
    if (!choice.otherwise().equals(new Literal(null))) {
      add(" ELSE ").add(choice.otherwise(), OR);
    }
    return add(" END");
  }

  private SqlWriter list(List<Expr> items, String separator, int leastBinding) {
    for (int i = 0; i < items.size(); i++) {
      add(i == 0 ? "" : separator).add(items.get(i), leastBinding);
    }
    return this;
  }

  private SqlWriter path(Path path) {
    add(path.alias() == null ? "" : Quoting.name(path.alias()) + ".");
    add(path.meta() == null ? Quoting.column(path.field()) : path.field());
    for (Path.Step step : path.steps()) {
      if (step instanceof Path.Member member) {
        add("." + Quoting.name(member.name()));
      } else {
        add(step instanceof Path.Element element ? "[" + element.position() + "]" : "[*]");
      }
    }
    return this;
  }

  private static String literal(@Nullable Object value) {
    if (value instanceof String text) {
      // Bare, it would read back as a TimeText, which also compares with times.
      return Times.readIso(text, new Cell())
          ? "CAST(" + Quoting.text(text) + " AS TEXT)"
          : Quoting.text(text);
    } else if (value instanceof Double number) {
      return NumberOutput.toString(number, true);
    } else if (value instanceof Instant time) {
      return "TIMESTAMP '" + time + "'";
    }
    return String.valueOf(value).toUpperCase(Locale.ROOT);
  }
}
