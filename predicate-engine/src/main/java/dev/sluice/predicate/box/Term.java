package dev.sluice.predicate.box;

import dev.sluice.predicate.query.Expr;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One disjunct of a condition: the readings in a box of which the residual, if any, is true.
 *
 * @param residual what the box cannot say, or null if it says all
 */
public record Term(Box box, @Nullable Expr residual) {
  /** The term of every reading. */
  public static final Term ALL = new Term(Box.ALL, null);

  private static final int MAX_SCANNED_CONJUNCTS = 8;

  static Term of(Box box, List<Expr> conjuncts) {
    return new Term(box, conjuncts.isEmpty() ? null : Expr.and(conjuncts));
  }

  /**
   * Reads any condition as one term: each conjunct that is a box joins the box, and the rest are
   * the residual. It undoes {@link #sql}.
   *
   * @throws dev.sluice.predicate.query.QueryException if the text is not a condition
   */
  public static Term parse(String sql) {
    Box box = Box.ALL;
    List<Expr> rest = new ArrayList<>();
    for (Expr conjunct : conjuncts(Expr.parse(sql))) {
      List<Term> terms = Terms.of(conjunct);
      Box narrowed =
          terms.size() == 1 && terms.get(0).residual == null
              ? box.intersect(terms.get(0).box)
              : null;
      if (narrowed == null) {
        rest.add(conjunct);
      } else {
        box = narrowed;
      }
    }
    return of(box, rest);
  }

  /** Returns the conditions that must all be true for this one to be; none for null. */
  static List<Expr> conjuncts(@Nullable Expr condition) {
    if (condition == null) {
      return List.of();
    }
    return condition instanceof Expr.And and ? and.operands() : List.of(condition);
  }

  /** Returns whether another term's residual demands all that this one's does. */
  public boolean residualFollowsFrom(Term other) {
    if (residual == null || other.residual == null) {
      return residual == null;
    }
    if (!(other.residual instanceof Expr.And theirs)) {
      return follows(residual, other.residual);
    }
    List<Expr> mine = conjuncts(residual);
    return mine.size() <= MAX_SCANNED_CONJUNCTS
        ? mine.stream()
            .allMatch(wide -> theirs.operands().stream().anyMatch(each -> follows(wide, each)))
        : new HashSet<>(theirs.operands()).containsAll(mine);
  }

  private static boolean follows(Expr wide, Expr narrow) {
    return wide.equals(narrow)
        || (wide instanceof Expr.DWithin outer
            && narrow instanceof Expr.DWithin inner
            && outer.children().equals(inner.children())
            && outer.circle().encloses(inner.circle()));
  }

  /** Returns the ORs that the residual demands. */
  public List<Expr.Or> choices() {
    return conjuncts(residual).stream()
        .filter(Expr.Or.class::isInstance)
        .map(Expr.Or.class::cast)
        .toList();
  }

  /** Returns whether every reading of another term is provably in this one. */
  public boolean contains(Term other) {
    return box.contains(other.box) && residualFollowsFrom(other);
  }

  /** Returns a term that holds both: their {@link Box#span}, and what both residuals demand. */
  public Term span(Term other) {
    Set<Expr> theirs = new HashSet<>(conjuncts(other.residual));
    return of(box.span(other.box), conjuncts(residual).stream().filter(theirs::contains).toList());
  }

  /** Returns a condition that is true of just the term's readings. */
  public Expr condition() {
    return residual == null ? box.condition() : Expr.and(List.of(box.condition(), residual));
  }

  /** Returns the {@link #condition} as SQL. */
  public String sql() {
    return condition().sql();
  }

  @Override
  public String toString() {
    return sql();
  }
}
