package dev.sluice.predicate.cover;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Query;
import java.util.List;

/**
 * What a subscription, or a broker downstream, needs of a stream.
 *
 * @param terms the readings, as a disjunction
 * @param fields all that is selected, and all that the terms test
 */
public record Demand(List<Term> terms, FieldSet fields) {
  /** Nothing. */
  public static final Demand NONE = new Demand(List.of(), FieldSet.NONE);

  /** Makes a demand, with its own copy of the terms. */
  public Demand {
    terms = List.copyOf(terms);
  }

  /** Returns what a query needs. */
  public static Demand of(Query query) {
    return new Demand(Terms.of(query.where()), query.fields());
  }
}
