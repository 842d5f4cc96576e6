package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Term;
import java.util.List;

/**
 * What {@link Matching} found.
 *
 * @param unmatched the parts of the query that were not shown to lie in the predicate: whole terms,
 *     or from EM just what was left of them
 * @param exhausted whether EM ran out of budget, so that some of those parts may lie in it after
 *     all
 */
public record Match(List<Term> unmatched, boolean exhausted) {
  /** Returns whether every reading that satisfies the query satisfies the predicate. */
  public boolean implied() {
    return unmatched.isEmpty();
  }
}
