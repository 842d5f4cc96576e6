package dev.sluice.predicate.index;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.eval.Evaluator;
import java.util.List;

/** Tests every subscription against every reading: the index's baseline, and its oracle. */
public final class SequentialScan implements Subscriptions {
  private final Slots<List<Term>> subscriptions = new Slots<>();

  /** Makes an empty set. */
  public SequentialScan() {}

  @Override
  public int add(List<Term> terms) {
    return subscriptions.add(List.copyOf(terms));
  }

  @Override
  public void remove(int id) {
    subscriptions.remove(id);
  }

  @Override
  public int size() {
    return subscriptions.size();
  }

  @Override
  public void match(Evaluator batch, int fromRow, int toRow, Matches out) {
    out.begin(fromRow, toRow);
    for (int row = fromRow; row < toRow && !out.isFull(); row++) {
      for (int id = 0; id < subscriptions.limit(); id++) {
        List<Term> terms = subscriptions.find(id);
        if (terms != null && anyHolds(terms, batch, row)) {
          out.add(id);
        }
      }
      out.endRow();
    }
  }

  private static boolean anyHolds(List<Term> terms, Evaluator batch, int row) {
    for (int i = 0; i < terms.size(); i++) {
      if (holds(terms.get(i), batch, row)) {
        return true;
      }
    }
    return false;
  }

  static boolean holds(Term term, Evaluator batch, int row) {
    Box box = term.box();
    for (int i = 0; i < box.size(); i++) {
      if (!box.side(i).contains(batch.column(box.path(i)), row)) {
        return false;
      }
    }
    return term.residual() == null || batch.test(term.residual(), row);
  }
}
