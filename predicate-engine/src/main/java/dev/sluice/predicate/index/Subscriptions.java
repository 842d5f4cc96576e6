package dev.sluice.predicate.index;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.eval.Evaluator;
import java.util.List;

/** A changing set of subscriptions, which tells the ones that a reading satisfies. One thread. */
public interface Subscriptions {
  /**
   * Adds a subscription, which a reading satisfies if it satisfies any of the terms.
   *
   * @return its id: less than the most subscriptions ever held at once, and free again on removal
   */
  int add(List<Term> terms);

  /**
   * Removes a subscription.
   *
   * @throws IllegalArgumentException if none has this id
   */
  void remove(int id);

  /** Returns the number of subscriptions. */
  int size();

  /**
   * Replaces the contents of {@code out} with the matches of the rows from {@code fromRow} up to,
   * but not including, {@code toRow}. Stops after the row that brings {@code out} to its limit;
   * {@link Matches#toRow} says where to go on.
   */
  void match(Evaluator batch, int fromRow, int toRow, Matches out);

  /** Replaces the contents of {@code out} with the matches of one row. */
  default void match(Evaluator batch, int row, Matches out) {
    match(batch, row, row + 1, out);
  }
}
