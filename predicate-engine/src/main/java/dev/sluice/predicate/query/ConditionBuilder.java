package dev.sluice.predicate.query;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.BetweenContext;
import dev.sluice.predicate.grammar.SqlParser.BranchContext;
import dev.sluice.predicate.grammar.SqlParser.ChoiceContext;
import dev.sluice.predicate.grammar.SqlParser.ComparisonContext;
import dev.sluice.predicate.grammar.SqlParser.ConjunctionContext;
import dev.sluice.predicate.grammar.SqlParser.ExpressionContext;
import dev.sluice.predicate.grammar.SqlParser.InContext;
import dev.sluice.predicate.grammar.SqlParser.IsContext;
import dev.sluice.predicate.grammar.SqlParser.LikeContext;
import dev.sluice.predicate.grammar.SqlParser.PredicateContext;
import dev.sluice.predicate.grammar.SqlParser.ValueContext;
import dev.sluice.predicate.query.Expr.Arithmetic;
import dev.sluice.predicate.query.Expr.Between;
import dev.sluice.predicate.query.Expr.Call;
import dev.sluice.predicate.query.Expr.Case;
import dev.sluice.predicate.query.Expr.Cast;
import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.In;
import dev.sluice.predicate.query.Expr.IsNull;
import dev.sluice.predicate.query.Expr.Like;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.Not;
import dev.sluice.predicate.query.Expr.Or;
import dev.sluice.predicate.query.Expr.TimeText;
import dev.sluice.predicate.query.Expr.When;
import dev.sluice.predicate.scalar.Function;
import dev.sluice.predicate.scalar.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/**
 * Builds logic and comparisons from the parse tree, in the normal form that {@link Expr} states.
 */
final class ConditionBuilder {
  private static final int MIN_LISTED_EQUALITIES = 16;

  private final Scope scope;
  private final ValueBuilder values;

  ConditionBuilder(Scope scope) {
    this.scope = scope;
    this.values = new ValueBuilder(scope, this);
  }

  /** Builds an expression that must be true, false or unknown. */
  Expr condition(ExpressionContext text) {
    return disjunction(text, true);
  }

  Expr expression(ExpressionContext text) {
    return disjunction(text, false);
  }

  private Expr disjunction(ExpressionContext text, boolean asCondition) {
    if (text.getChildCount() == 1) {
      return conjunction((ConjunctionContext) text.getChild(0), asCondition);
    }
    List<Expr> operands = new ArrayList<>();
    for (ConjunctionContext operand : text.conjunction()) {
      operands.add(conjunction(operand, true));
    }
    Expr any = Expr.or(operands);
    return any instanceof Or or && or.operands().size() >= MIN_LISTED_EQUALITIES
        ? Expr.or(equalitiesListed(or.operands()))
        : any;
  }

  /** Turns many equalities on one path into an IN, whose cost does not grow with their number. */
  private static List<Expr> equalitiesListed(List<Expr> operands) {
    Map<Path, List<Expr>> constants = new HashMap<>();
    for (Expr operand : operands) {
      Path path = equated(operand);
      if (path != null) {
        constants.computeIfAbsent(path, p -> new ArrayList<>()).add(((Compare) operand).right());
      }
    }
    Set<Path> listed = new HashSet<>();
    List<Expr> result = new ArrayList<>();
    for (Expr operand : operands) {
      Path path = equated(operand);
      List<Expr> members = constants.getOrDefault(path, List.of());
      if (path == null || members.size() < MIN_LISTED_EQUALITIES) {
        result.add(operand);
      } else if (listed.add(path)) {
        result.add(new In(path, Members.of(members)));
      }
    }
    return result;
  }

  private static @Nullable Path equated(Expr condition) {
    return condition instanceof Compare compare
            && compare.op() == Comparison.EQ
            && compare.left() instanceof Path path
            && Constants.isConstant(compare.right())
        ? path
        : null;
  }

  private Expr conjunction(ConjunctionContext text, boolean asCondition) {
    if (text.getChildCount() == 1) {
      return predicate((PredicateContext) text.getChild(0), asCondition);
    }
    List<Expr> operands = new ArrayList<>();
    for (int i = 0; i < text.getChildCount(); i += 2) {
      operands.add(predicate((PredicateContext) text.getChild(i), true));
    }
    return Expr.and(operands);
  }

  private Expr predicate(PredicateContext text, boolean asCondition) {
    int nots = 0;
    while (text.getChild(nots) instanceof TerminalNode) {
      nots++;
    }
    int mark = scope.mark();
    ValueContext subject = (ValueContext) text.getChild(nots);
    Expr result = values.value(subject);
    ParseTree test = text.getChild(text.getChildCount() - 1);
    if (!(test instanceof ValueContext)) {
      result = test(result, subject.start, test, text.negated != null, mark);
      result = scope.bindWildcards(mark, result);
    } else if (asCondition || nots > 0) {
      result = scope.bindWildcards(mark, truthOf(result, subject.start));
    }
    for (int i = 0; i < nots; i++) {
      result = not(result);
    }
    return result;
  }

  private Expr test(Expr subject, Token at, ParseTree test, boolean negated, int mark) {
    if (test instanceof IsContext is) {
      return is(subject, at, is);
    }
    refuseNull(subject, at);
    if (test instanceof ComparisonContext comparison) {
      Expr other = beside(subject, (ValueContext) comparison.getChild(1));
      return compare(operator(comparison.op), beside(other, subject, at), other);
    }
    Expr result;
    if (test instanceof BetweenContext between) {
      result = between(subject, at, between, mark);
    } else {
      result =
          test instanceof InContext in ? in(subject, at, in) : like(subject, (LikeContext) test);
    }
    return negated ? not(result) : result;
  }

  private static Comparison operator(Token op) {
    return switch (op.getType()) {
      case SqlParser.EQ -> Comparison.EQ;
      case SqlParser.NE -> Comparison.NE;
      case SqlParser.LT -> Comparison.LT;
      case SqlParser.LE -> Comparison.LE;
      case SqlParser.GT -> Comparison.GT;
      default -> Comparison.GE;
    };
  }

  private static Expr compare(Comparison op, Expr left, Expr right) {
    if (!Constants.isConstant(left)) {
      return new Compare(op, left, right);
    }
    return Constants.isConstant(right)
        ? Constants.fold(new Compare(op, left, right))
        : new Compare(op.mirrored(), right, left);
  }

  private static Expr not(Expr condition) {
    return condition instanceof Literal
        ? new Literal(condition.equals(Expr.FALSE))
        : new Not(condition);
  }

  /** Makes a condition of a value that stands alone. */
  private static Expr truthOf(Expr value, Token at) {
    if (value.equals(Expr.TRUE) || value.equals(Expr.FALSE)) {
      return value;
    } else if (Constants.isConstant(value)
        || value instanceof Arithmetic
        || value instanceof WindowEdge
        || (value instanceof Aggregate aggregate && !aggregate.fold().picks())
        || (value instanceof Path path && path.meta() != null)
        || (value instanceof Cast cast && cast.type() != Type.BOOLEAN)) {
      throw new QueryException(at, "this is a value, not a condition; compare it with something");
    } else if (value instanceof Call call && call.function().equals(Function.JOIN_TEXT)) {
      throw new QueryException(at, "|| joins text; between conditions, write OR");
    }
    return value instanceof Path
            || value instanceof Aggregate
            || value instanceof Call
            || value instanceof Cast
            || value instanceof Case
        ? new Compare(Comparison.EQ, value, Expr.TRUE)
        : value;
  }

  private Expr is(Expr subject, Token at, IsContext is) {
    boolean wanted = is.NOT() == null;
    return switch (is.what.getType()) {
      case SqlParser.TRUE -> isValue(subject, Expr.TRUE, wanted);
      case SqlParser.FALSE -> isValue(subject, Expr.FALSE, wanted);
      case SqlParser.DISTINCT -> isDistinct(subject, at, is.value(), wanted);
      default -> isNull(subject, wanted);
    };
  }

  private static Expr isNull(Expr subject, boolean wanted) {
    return wanted ? new IsNull(subject) : new Not(new IsNull(subject));
  }

  private static Expr isValue(Expr subject, Expr constant, boolean wanted) {
    Expr neverUnknown = new Case(subject, List.of(new When(constant, Expr.TRUE)), Expr.FALSE);
    return new Compare(Comparison.EQ, neverUnknown, new Literal(wanted));
  }

  private Expr isDistinct(Expr subject, Token at, ValueContext text, boolean wanted) {
    Expr other = values.value(text);
    if (isNullLiteral(subject) || isNullLiteral(other)) {
      return isNull(isNullLiteral(other) ? subject : other, !wanted);
    }
    Expr right = beside(subject, other, text.start);
    Expr left = beside(right, subject, at);
    return Constants.isConstant(right)
        ? isValue(left, right, !wanted)
        : new Compare(
            Comparison.EQ, new Call(Function.DISTINCT, List.of(left, right)), new Literal(wanted));
  }

  private Expr between(Expr written, Token at, BetweenContext text, int mark) {
    List<Expr> bounds = new ArrayList<>(2);
    Expr subject = besideAll(written, at, text.value(), bounds);
    Expr low = bounds.get(0);
    Expr high = bounds.get(1);
    if (!subject.children().isEmpty() || scope.mark() > mark) {
      return new Between(subject, low, high);
    }
    return Expr.and(
        List.of(
            compare(Comparison.GE, beside(low, subject, at), low),
            compare(Comparison.LE, beside(high, subject, at), high)));
  }

  private Expr in(Expr written, Token at, InContext text) {
    List<Expr> members = new ArrayList<>();
    Expr subject = besideAll(written, at, text.value(), members);
    return new In(subject, Members.of(members));
  }

  /** Builds what a subject is compared with. Returns the subject, as a time if they all are. */
  private Expr besideAll(Expr subject, Token at, List<ValueContext> texts, List<Expr> built) {
    boolean areTimes = true;
    for (ValueContext text : texts) {
      Expr each = beside(subject, text);
      built.add(each);
      areTimes = areTimes && (Constants.isTime(each) || each instanceof TimeText);
    }
    if (!areTimes) {
      return subject;
    }
    Expr shared =
        built.stream()
            .filter(Constants::isTime)
            .findFirst()
            .map(time -> beside(time, subject, at))
            .orElse(subject);
    built.replaceAll(each -> beside(shared, each, at));
    return shared;
  }

  private Expr like(Expr subject, LikeContext text) {
    if (Constants.isTime(subject)) {
      throw new QueryException(text.start, "LIKE takes text; compare a time with >= and <");
    }
    String pattern = Constants.text(values.value(text.value()));
    if (pattern == null) {
      throw new QueryException(
          text.value().start,
          "LIKE takes a pattern in single quotes; between fields, use contains() or starts_with()");
    }
    String escape = text.TEXT() == null ? "" : Quoting.unquote(text.TEXT().getText());
    try {
      return new Like(subject, new LikePattern(pattern, escape));
    } catch (IllegalArgumentException e) {
      throw new QueryException(text.stop, String.valueOf(e.getMessage()));
    }
  }

  Expr choice(ChoiceContext text) {
    Expr subject = text.subject == null ? null : expression(text.subject);
    List<When> branches = new ArrayList<>();
    for (BranchContext branch : text.branch()) {
      ExpressionContext test = branch.expression(0);
      branches.add(
          new When(
              subject == null ? condition(test) : beside(subject, expression(test), test.start),
              expression(branch.expression(1))));
    }
    return new Case(
        subject, branches, text.otherwise == null ? new Literal(null) : expression(text.otherwise));
  }

  private Expr beside(Expr subject, ValueContext text) {
    return beside(subject, values.value(text), text.start);
  }

  /** Readies a value for comparison with another: beside a time, it must be a time. */
  private Expr beside(Expr other, Expr value, Token at) {
    refuseNull(value, at);
    if (!Constants.isTime(other) || Constants.isTime(value)) {
      return value;
    } else if (Constants.isConstant(value)) {
      return Constants.time(value, at);
    }
    return other instanceof Literal && scope.isBare() ? value : new Cast(value, Type.TIMESTAMP);
  }

  private static boolean isNullLiteral(Expr value) {
    return value instanceof Literal literal && literal.value() == null;
  }

  private static void refuseNull(Expr value, Token at) {
    if (isNullLiteral(value)) {
      throw new QueryException(
          at, "a comparison with NULL is never true; write IS NULL or IS NOT NULL");
    }
  }
}
