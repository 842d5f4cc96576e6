package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.query.Expr;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Exact matching (EM): cuts a predicate's boxes out of a query's box, piece by piece.
 *
 * <p>Whether boxes cover a box is co-NP-complete, and the pieces can be exponentially many, hence
 * the budget. Most queries that are not implied are refuted at once, though: each piece is cut by a
 * box that holds its lowest corner, and if there is none, that corner is the counterexample.
 *
 * <p>A term with a residual cuts only a query whose residual demands as much. ORs that a query's
 * residual holds are tried one at a time, since together they would multiply out.
 */
final class Splitter {
  private final Search search;
  private int splitsLeft;
  private int alternativesLeft;
  private boolean exhausted;

  Splitter(Search search, int maxSplits) {
    this.search = search;
    this.splitsLeft = maxSplits;
    this.alternativesLeft = maxSplits;
  }

  /** Returns whether some piece has gone uncut for want of budget. */
  boolean isExhausted() {
    return exhausted;
  }

  /** Returns whether nothing is left of a term. */
  boolean covers(Term term) {
    return coversBox(term) || coversOneChoice(term);
  }

  /** Returns whether some OR of a term's residual has every alternative covered. */
  private boolean coversOneChoice(Term term) {
    for (Expr.Or choice : term.choices()) {
      if (choice.operands().size() <= alternativesLeft) {
        alternativesLeft -= choice.operands().size();
        if (Terms.of(choice).stream().allMatch(alternative -> coversBoth(term, alternative))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean coversBoth(Term term, Term alternative) {
    Box both = term.box().intersect(alternative.box());
    return both == null || coversBox(new Term(both, term.residual()));
  }

  private boolean coversBox(Term term) {
    Deque<Box> pieces = new ArrayDeque<>();
    for (Box piece = term.box(); piece != null; piece = pieces.poll()) {
      if (!split(piece, atCorner(piece, term), pieces)) {
        return false;
      }
    }
    return true;
  }

  /** Returns what is left of a term, as terms that do not overlap. */
  List<Term> remainder(Term term) {
    List<Term> left = new ArrayList<>();
    Deque<Box> pieces = new ArrayDeque<>();
    for (Box piece = term.box(); piece != null; piece = pieces.poll()) {
      Box cutter = atCorner(piece, term);
      if (!split(piece, cutter != null ? cutter : overlapping(piece, term), pieces)) {
        left.add(new Term(piece, term.residual()));
      }
    }
    return left.isEmpty() || coversOneChoice(term) ? List.of() : left;
  }

  private boolean split(Box piece, @Nullable Box cutter, Deque<Box> pieces) {
    if (cutter == null) {
      return false;
    } else if (cutter.contains(piece)) {
      return true;
    } else if (splitsLeft == 0) {
      exhausted = true;
      return false;
    }
    splitsLeft--;
    piece.minus(cutter).forEach(pieces::push);
    return true;
  }

  private @Nullable Box atCorner(Box piece, Term query) {
    Choice choice = new Choice(piece, query);
    search.anyAtCorner(
        piece, held -> held.term().box().containsCornerOf(piece) && choice.offer(held.term()));
    return choice.best;
  }

  private @Nullable Box overlapping(Box piece, Term query) {
    Choice choice = new Choice(piece, query);
    search.anyOverlapping(
        piece, held -> held.term().box().overlaps(piece) && choice.offer(held.term()));
    return choice.best;
  }

  /** Keeps the cutter that leaves the fewest pieces. */
  private static final class Choice {
    private final Box piece;
    private final Term query;
    private @Nullable Box best;
    private int fewest = Integer.MAX_VALUE;

    Choice(Box piece, Term query) {
      this.piece = piece;
      this.query = query;
    }

    /** Returns whether no other cutter can be better. */
    boolean offer(Term cutter) {
      Box box = cutter.box();
      int pieces = 0;
      for (int i = 0; i < box.size(); i++) {
        pieces += box.side(i).containsAll(piece.side(box.path(i))) ? 0 : 1;
      }
      if (pieces < fewest && cutter.residualFollowsFrom(query)) {
        best = box;
        fewest = pieces;
      }
      return fewest == 0;
    }
  }
}
