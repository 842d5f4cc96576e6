package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.rtree.Node;
import org.jspecify.annotations.Nullable;

/** A term's place in one {@link Disjunction}. */
public final class Disjunct {
  private final Term term;

  // What the disjunction's space and index last made of the term.
  @Nullable Footprint footprint;
  @Nullable Node<Disjunct> node;

  Disjunct(Term term) {
    this.term = term;
  }

  /** Returns the term. */
  public Term term() {
    return term;
  }
}
