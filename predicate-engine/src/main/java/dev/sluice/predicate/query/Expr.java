package dev.sluice.predicate.query;

import dev.sluice.predicate.geo.Bounds;
import dev.sluice.predicate.geo.Circle;
import dev.sluice.predicate.geo.Outline;
import dev.sluice.predicate.scalar.Function;
import dev.sluice.predicate.scalar.Operator;
import dev.sluice.predicate.scalar.Type;
import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An expression of the query language: an immutable tree with structural equality. A condition is
 * an expression whose value is a boolean, with null for unknown.
 *
 * <p>The parser yields a normal form. Many equalities on one path, joined by OR, are an IN.
 * Constants are folded, and stand on the right of a comparison; a bare {@code ok} is {@code ok =
 * TRUE}; a path BETWEEN two values is two comparisons; what is compared with {@code @time} is a
 * time; and a path with {@code [*]} occurs only inside an {@link AnyElement}.
 */
public sealed interface Expr extends Printable
    permits Path,
        Aggregate,
        WindowEdge,
        Expr.Literal,
        Expr.TimeText,
        Expr.And,
        Expr.Or,
        Expr.Not,
        Expr.Compare,
        Expr.Between,
        Expr.In,
        Expr.Like,
        Expr.IsNull,
        Expr.AnyElement,
        Expr.Geofence,
        Expr.Arithmetic,
        Expr.Call,
        Expr.Cast,
        Expr.Case {
  /** The condition that every reading satisfies. */
  Literal TRUE = new Literal(true);

  /** The condition that no reading satisfies. */
  Literal FALSE = new Literal(false);

  /** Returns the expressions directly inside this one. */
  List<Expr> children();

  /**
   * Reads a bare condition. Its limits are wider than a query's, so that whatever is made of a
   * query's condition and printed can be read again.
   *
   * @throws QueryException if the text is not a condition
   */
  static Expr parse(String sql) {
    return QueryReader.condition(sql);
  }

  /** Returns the conjunction, flattened, and without the constants that decide nothing. */
  static Expr and(List<? extends Expr> conditions) {
    return junction(conditions, true);
  }

  /** Returns the disjunction, flattened, and without the constants that decide nothing. */
  static Expr or(List<? extends Expr> conditions) {
    return junction(conditions, false);
  }

  private static Expr junction(List<? extends Expr> conditions, boolean all) {
    List<Expr> kept = new ArrayList<>(conditions.size());
    for (Expr condition : conditions) {
      if (condition instanceof Literal literal && literal.value() instanceof Boolean truth) {
        if (truth != all) {
          return literal;
        }
      } else if (all ? condition instanceof And : condition instanceof Or) {
        kept.addAll(condition.children());
      } else {
        kept.add(condition);
      }
    }
    if (kept.size() <= 1) {
      return kept.isEmpty() ? new Literal(all) : kept.get(0);
    }
    return all ? new And(kept) : new Or(kept);
  }

  /** Returns {@code from <= @time < to}, leaving out an end that is not given. */
  static Expr timeRange(OptionalLong fromNanos, OptionalLong toNanos) {
    return and(List.of(timeBound(Comparison.GE, fromNanos), timeBound(Comparison.LT, toNanos)));
  }

  private static Expr timeBound(Comparison op, OptionalLong nanos) {
    return nanos.isEmpty()
        ? TRUE
        : new Compare(op, Path.TIME, new Literal(Values.instant(nanos.getAsLong())));
  }

  /** A constant: null, or a Boolean, Long, finite Double, String or Instant. */
  record Literal(@Nullable Object value) implements Expr {
    /** Makes a constant; a negative zero becomes zero. */
    public Literal {
      value = value instanceof Double number && number == 0 ? (Object) 0.0 : value;
    }

    @Override
    public List<Expr> children() {
      return List.of();
    }
  }

  /**
   * Quoted text that spells a time. It is that time when compared with a time, and otherwise text,
   * so a query works whether a publisher sent a field as an instant or as ISO text.
   */
  record TimeText(String text, long epochNanos) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of();
    }
  }

  /** True if every operand is. */
  record And(List<Expr> operands) implements Expr {
    /** Makes a conjunction of two or more conditions. */
    public And {
      operands = List.copyOf(operands);
    }

    @Override
    public List<Expr> children() {
      return operands;
    }
  }

  /** True if some operand is. */
  record Or(List<Expr> operands) implements Expr {
    /** Makes a disjunction of two or more conditions. */
    public Or {
      operands = List.copyOf(operands);
    }

    @Override
    public List<Expr> children() {
      return operands;
    }
  }

  /** True if the operand is false, and unknown if that is. */
  record Not(Expr operand) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(operand);
    }
  }

  /** A comparison, which is unknown unless both sides are values of like kinds. */
  record Compare(Comparison op, Expr left, Expr right) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(left, right);
    }
  }

  /** {@code operand >= low AND operand <= high}, with the operand computed once. */
  record Between(Expr operand, Expr low, Expr high) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(operand, low, high);
    }
  }

  /** The OR of the operand's equality with each member. */
  record In(Expr operand, Members members) implements Expr {
    /** Returns the operand and those members that are not constants. */
    @Override
    public List<Expr> children() {
      List<Expr> children = new ArrayList<>(members.computed());
      children.add(0, operand);
      return children;
    }
  }

  /** Whether text fits a pattern; unknown for any other value. */
  record Like(Expr operand, LikePattern pattern) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(operand);
    }
  }

  /** Whether a value is absent or null; never unknown. */
  record IsNull(Expr operand) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(operand);
    }
  }

  /**
   * The OR of a condition over the elements of a list; unknown if there is no list.
   *
   * @param elements a path that ends in {@code [*]}
   * @param condition one comparison, whose paths with a wildcard all start with {@code elements}
   */
  record AnyElement(Path elements, Expr condition) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(condition);
    }
  }

  /** Whether a position lies in a fixed region; unknown unless both coordinates are numbers. */
  sealed interface Geofence extends Expr {
    /** Returns the position's longitude. */
    Expr lon();

    /** Returns the position's latitude. */
    Expr lat();

    /** Returns at most four rectangles, outside which this is never true. */
    List<Bounds> envelopes();

    @Override
    default List<Expr> children() {
      return List.of(lon(), lat());
    }
  }

  /** {@code ST_Contains}. */
  record Contains(Outline outline, Expr lon, Expr lat) implements Geofence {
    @Override
    public List<Bounds> envelopes() {
      return outline.envelopes();
    }
  }

  /** {@code ST_DWithin} of a fixed centre. It is unknown for coordinates off the globe. */
  record DWithin(Circle circle, Expr lon, Expr lat) implements Geofence {
    @Override
    public List<Bounds> envelopes() {
      return circle.envelopes();
    }
  }

  /** Arithmetic on two numbers. A minus sign before a value subtracts it from zero. */
  record Arithmetic(Operator op, Expr left, Expr right) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(left, right);
    }
  }

  /** A function's result, or that of {@code ||}. */
  record Call(Function function, List<Expr> arguments) implements Expr {
    /** Makes a call with a number of arguments that the function allows. */
    public Call {
      arguments = List.copyOf(arguments);
    }

    @Override
    public List<Expr> children() {
      return arguments;
    }
  }

  /** A value converted to a type, or null if it has no such form. */
  record Cast(Expr operand, Type type) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(operand);
    }
  }

  /** The result of the first branch whose test is true or, given a subject, equals that. */
  record Case(@Nullable Expr subject, List<When> branches, Expr otherwise) implements Expr {
    /** Makes a choice among one or more branches. */
    public Case {
      branches = List.copyOf(branches);
    }

    @Override
    public List<Expr> children() {
      List<Expr> children = new ArrayList<>();
      if (subject != null) {
        children.add(subject);
      }
      for (When branch : branches) {
        children.add(branch.test());
        children.add(branch.result());
      }
      children.add(otherwise);
      return children;
    }
  }

  /** A branch of a {@link Case}. */
  record When(Expr test, Expr result) {}
}
