package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Term;
import java.util.ArrayList;
import java.util.List;

/**
 * One way to ask whether a query implies a predicate, and to widen the predicate until it does.
 *
 * <pre>{@code
 * var stream = new Disjunction(Terms.of(Expr.parse("a < 5 OR (a >= 3 AND b > 0)")));
 * var query = Terms.of(Expr.parse("a < 9 AND b = 1"));
 * Matching.of(Algorithm.QC).match(stream, query).implied(); // false: no single term holds it
 * Matching.of(Algorithm.EM).match(stream, query).implied(); // true
 * }</pre>
 *
 * @param quickCheckFirst whether QC first sets aside the terms of the query that it can match
 * @param maxSplits how many times EM may split a box in one call
 */
public record Matching(Algorithm algorithm, Access access, boolean quickCheckFirst, int maxSplits) {
  /** The budget of {@link #of}. */
  public static final int DEFAULT_MAX_SPLITS = 100_000;

  /** Checks that the budget is not negative. */
  public Matching {
    if (maxSplits < 0) {
      throw new IllegalArgumentException("a budget of " + maxSplits + " splits is negative");
    }
  }

  /** Returns an algorithm with the index, after QC, and with the default budget. */
  public static Matching of(Algorithm algorithm) {
    return new Matching(algorithm, Access.INDEX, true, DEFAULT_MAX_SPLITS);
  }

  /** Returns whether a term provably implies a predicate. EM stops at the first point outside. */
  public boolean implies(Term term, Disjunction predicate) {
    if (passesQuickCheck(term, predicate)) {
      return true;
    }
    return switch (algorithm) {
      case QC, HSR -> false;
      case HCR -> !quickCheckFirst && needsNoStretching(term, predicate);
      case EM -> new Splitter(predicate.search(access), maxSplits).covers(term);
    };
  }

  private boolean passesQuickCheck(Term term, Disjunction predicate) {
    return (quickCheckFirst || algorithm == Algorithm.QC || algorithm == Algorithm.HSR)
        && predicate.search(access).anyContaining(term.box(), held -> held.term().contains(term));
  }

  private boolean needsNoStretching(Term term, Disjunction predicate) {
    return predicate.search(access).near(term.box()).stream()
        .anyMatch(held -> held.term().contains(term));
  }

  /** Matches a query with a predicate, which it leaves as it is. */
  public Match match(Disjunction predicate, List<Term> query) {
    return match(predicate, query, new ArrayList<>());
  }

  private Match match(Disjunction predicate, List<Term> query, List<Term> missed) {
    if (algorithm != Algorithm.EM) {
      query.stream().filter(term -> !implies(term, predicate)).forEach(missed::add);
      return new Match(List.copyOf(missed), false);
    }
    Splitter splitter = new Splitter(predicate.search(access), maxSplits);
    List<Term> unmatched = new ArrayList<>();
    for (Term term : query) {
      if (!passesQuickCheck(term, predicate) && unmatched.addAll(splitter.remainder(term))) {
        missed.add(term);
      }
    }
    return new Match(List.copyOf(unmatched), splitter.isExhausted());
  }

  /**
   * Matches a query with a predicate and then, unless the algorithm is QC, widens the predicate to
   * hold it. Terms that a new one swallows are removed.
   */
  public Match widen(Disjunction predicate, List<Term> query) {
    List<Term> missed = new ArrayList<>();
    Match match = match(predicate, query, missed);
    if (algorithm == Algorithm.QC) {
      return match;
    }
    for (Term term : missed) {
      Merge merge = algorithm == Algorithm.HCR ? predicate.cheapestMerge(term, access) : null;
      predicate.absorb(merge == null ? term : merge.partner().term().span(term), access);
    }
    return match;
  }
}
