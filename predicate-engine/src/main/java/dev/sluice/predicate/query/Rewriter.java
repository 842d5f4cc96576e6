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
import dev.sluice.predicate.query.Expr.Not;
import dev.sluice.predicate.query.Expr.Or;
import dev.sluice.predicate.query.Expr.When;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Copies an expression with some of its parts replaced. */
final class Rewriter {
  private final Function<Expr, @Nullable Expr> replacement;

  private Rewriter(Function<Expr, @Nullable Expr> replacement) {
    this.replacement = replacement;
  }

  /** Works from the outside in, and looks inside those parts for which there is no replacement. */
  static Expr replace(Expr expr, Function<Expr, @Nullable Expr> replacement) {
    return new Rewriter(replacement).copy(expr);
  }

  private Expr copy(Expr expr) {
    Expr replaced = replacement.apply(expr);
    if (replaced != null) {
      return replaced;
    } else if (expr instanceof And and) {
      return new And(copy(and.operands()));
    } else if (expr instanceof Or or) {
      return new Or(copy(or.operands()));
    } else if (expr instanceof Not not) {
      return new Not(copy(not.operand()));
    } else if (expr instanceof Compare compare) {
      return new Compare(compare.op(), copy(compare.left()), copy(compare.right()));
    } else if (expr instanceof Between between) {
      return new Between(copy(between.operand()), copy(between.low()), copy(between.high()));
    } else if (expr instanceof In in) {
      return new In(copy(in.operand()), Members.of(copy(in.members().items())));
    } else if (expr instanceof Like like) {
      return new Like(copy(like.operand()), like.pattern());
    } else if (expr instanceof IsNull isNull) {
      return new IsNull(copy(isNull.operand()));
    } else if (expr instanceof AnyElement any) {
      return new AnyElement(any.elements(), copy(any.condition()));
    }
    return copyCall(expr);
  }

  private Expr copyCall(Expr expr) {
    if (expr instanceof Contains fence) {
      return new Contains(fence.outline(), copy(fence.lon()), copy(fence.lat()));
    } else if (expr instanceof DWithin fence) {
      return new DWithin(fence.circle(), copy(fence.lon()), copy(fence.lat()));
    } else if (expr instanceof Arithmetic sum) {
      return new Arithmetic(sum.op(), copy(sum.left()), copy(sum.right()));
    } else if (expr instanceof Call call) {
      return new Call(call.function(), copy(call.arguments()));
    } else if (expr instanceof Cast cast) {
      return new Cast(copy(cast.operand()), cast.type());
    } else if (expr instanceof Aggregate aggregate) {
      return new Aggregate(aggregate.fold(), copy(aggregate.argument()));
    } else if (expr instanceof Case choice) {
      return new Case(
          choice.subject() == null ? null : copy(choice.subject()),
          choice.branches().stream().map(b -> new When(copy(b.test()), copy(b.result()))).toList(),
          copy(choice.otherwise()));
    }
    return expr;
  }

  private List<Expr> copy(List<Expr> exprs) {
    return exprs.stream().map(this::copy).toList();
  }
}
