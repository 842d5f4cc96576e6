package dev.sluice.predicate.cover;

import static java.util.Objects.requireNonNull;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.matching.Disjunct;
import dev.sluice.predicate.matching.Disjunction;
import dev.sluice.predicate.query.FieldSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps account of a cover's terms: their weight, and the numbers by which both ends of a link know
 * them. A term gets its number only at a {@link #commit}, so one that comes and goes between two
 * commits never crosses the link.
 */
final class Ledger implements Disjunction.Listener {
  private final Map<Disjunct, Long> weights = new LinkedHashMap<>();
  private final Map<Disjunct, Integer> numbers = new HashMap<>();
  private final Map<Integer, Disjunct> byNumber = new HashMap<>();
  private final Set<Disjunct> added = new LinkedHashSet<>();
  private final List<Integer> removed = new ArrayList<>();
  private long weight;
  private int nextNumber;

  @Override
  public void added(Disjunct disjunct) {
    long own = Weights.of(disjunct.term());
    weights.put(disjunct, own);
    weight += own;
    added.add(disjunct);
  }

  @Override
  public void removed(Disjunct disjunct) {
    weight -= requireNonNull(weights.remove(disjunct));
    if (!added.remove(disjunct)) {
      Integer number = requireNonNull(numbers.remove(disjunct));
      byNumber.remove(number);
      removed.add(number);
    }
  }

  /** Numbers the new terms, and returns all that has changed since the last commit. */
  Change commit(@Nullable FieldSet fields) {
    if (added.isEmpty() && removed.isEmpty() && fields == null) {
      return Change.NONE;
    }
    List<Term> terms = new ArrayList<>(added.size());
    for (Disjunct disjunct : added) {
      // After 2^32 terms the numbers come round again, and pass over those still in use.
      while (byNumber.putIfAbsent(nextNumber, disjunct) != null) {
        nextNumber++;
      }
      numbers.put(disjunct, nextNumber++);
      terms.add(disjunct.term());
    }
    Change change = new Change(terms, removed, fields);
    // Clearing would take as long as the set was ever large.
    List.copyOf(added).forEach(added::remove);
    removed.clear();
    return change;
  }

  /** Makes this ledger, whose terms are not committed yet, give them the numbers of another. */
  void numberLike(Ledger other) {
    var theirs = other.weights.keySet().iterator();
    for (Disjunct disjunct : added) {
      Integer number = requireNonNull(other.numbers.get(theirs.next()));
      numbers.put(disjunct, number);
      byNumber.put(number, disjunct);
    }
    added.clear();
    nextNumber = other.nextNumber;
  }

  @Nullable Disjunct numbered(int number) {
    return byNumber.get(number);
  }

  long weight() {
    return weight;
  }

  long weight(Disjunct disjunct) {
    return requireNonNull(weights.get(disjunct));
  }

  /** Returns the heaviest of one or more terms. */
  Disjunct heaviest() {
    return weights.entrySet().stream().max(Map.Entry.comparingByValue()).orElseThrow().getKey();
  }
}
