package dev.sluice.broker.payload;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.index.Matches;
import dev.sluice.predicate.index.SubscriptionIndex;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Which payloads some demands need read, and for which fields. It judges a message by its topic
 * alone, so a query on a quiet topic costs a busy one no parsing. It only grows. For one thread.
 */
public final class Interest {
  private static final int MAX_MATCHES_PER_PASS = 1 << 14;

  private final Set<Box> topics = new HashSet<>();
  private final SubscriptionIndex index = new SubscriptionIndex();
  private final Matches matches = new Matches(MAX_MATCHES_PER_PASS);
  private FieldSet fields = FieldSet.NONE;

  /** Makes an interest in nothing. */
  public Interest() {}

  public FieldSet fields() {
    return fields;
  }

  /** Returns whether adding a demand would change nothing. */
  public boolean covers(Demand demand) {
    return !Payloads.areNeededFor(demand.fields())
        || (fields.containsAll(demand.fields())
            && (topics.contains(Box.ALL)
                || demand.terms().stream().map(Interest::topicsOf).allMatch(topics::contains)));
  }

  /** Takes in some demands, and returns whether that changed anything. */
  public boolean add(List<Demand> demands) {
    List<Demand> fresh = demands.stream().filter(demand -> !covers(demand)).toList();
    fields = fields.union(fresh.stream().map(Demand::fields).toList());
    for (Demand demand : fresh) {
      for (Term term : demand.terms()) {
        Box box = topicsOf(term);
        if (topics.add(box)) {
          index.add(List.of(new Term(box, null)));
        }
      }
    }
    return !fresh.isEmpty();
  }

  /**
   * Returns a box around a term that bounds only the topic. A side of many values is left open: a
   * cover that is being merged makes a longer one at each change, and all would be kept.
   */
  private static Box topicsOf(Term term) {
    Box all = term.box();
    Box box = Box.ALL;
    for (int i = 0; i < all.size(); i++) {
      if (all.path(i).root().equals(Path.TOPIC) && all.side(i).size() == 1) {
        box = box.with(all.path(i), all.side(i));
      }
    }
    return box;
  }

  /** Returns the rows whose payloads are to be read. */
  public BitSet rowsOf(Batch batch) {
    BitSet rows = new BitSet();
    if (topics.contains(Box.ALL)) {
      rows.set(0, batch.size());
    } else if (!topics.isEmpty()) {
      Evaluator evaluator = new Evaluator(batch);
      for (int row = 0; row < batch.size(); ) {
        index.match(evaluator, row, batch.size(), matches);
        for (; row < matches.toRow(); row++) {
          rows.set(row, matches.end(row) > matches.start(row));
        }
      }
    }
    return rows;
  }
}
