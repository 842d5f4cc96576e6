package dev.sluice.predicate.cover;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.matching.Access;
import dev.sluice.predicate.matching.Algorithm;
import dev.sluice.predicate.matching.Disjunct;
import dev.sluice.predicate.matching.Disjunction;
import dev.sluice.predicate.matching.Matching;
import dev.sluice.predicate.matching.Selector;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A predicate that some demands all imply, and every field that they need. For one thread.
 *
 * <p>The same class serves both ends of a link. Downstream it is {@linkplain #widen widened} and
 * {@linkplain #narrowTo narrowed}; upstream a mirror {@linkplain #apply applies} the changes, and
 * {@linkplain #select selects} what to send. It stays within its {@link Budget} by taking in more
 * than was asked, so whoever receives its readings filters them again. Its state depends on the
 * calls made alone.
 */
public final class Cover {
  /** Up to this many terms, matching by a scan is quicker than keeping and using an index. */
  private static final int MAX_SCANNED_TERMS = 32;

  /** Up to this many, trying each term on whole columns is quicker than giving rows coordinates. */
  private static final int MAX_TRIED_TERMS = 64;

  /** A relaxed cover is worth sending in another's place if it keeps less than this share. */
  private static final double WORTH_NARROWING = 0.9;

  private final Budget budget;
  private final Ledger ledger = new Ledger();
  private final Disjunction terms = new Disjunction(ledger);
  private final RecentReadings sample = new RecentReadings();
  private final Matching byScan;
  private final Matching byIndex;
  private final Selector standard = new Selector(Access.SCAN, true);
  private final Selector indexed = new Selector(Access.INDEX, true);
  private FieldSet fields = FieldSet.NONE;
  private boolean relaxed;
  private int sampleSizeInUse;

  /** Makes a cover of nothing, with the default budget. */
  public Cover() {
    this(Budget.DEFAULT);
  }

  /** Makes a cover of nothing. */
  public Cover(Budget budget) {
    this.budget = budget;
    this.byScan = new Matching(Algorithm.EM, Access.SCAN, false, budget.splits());
    this.byIndex = new Matching(Algorithm.EM, Access.INDEX, true, budget.splits());
  }

  /** Returns a cover of nothing with this one's budget and sample, to narrow this one to. */
  public Cover fresh() {
    Cover fresh = new Cover(budget);
    fresh.sample.addAll(sample);
    fresh.useSample();
    return fresh;
  }

  /** Returns whether the cover provably keeps all the readings and fields of a demand. */
  public boolean covers(Demand demand) {
    if (!fields.containsAll(demand.fields())) {
      return false;
    }
    for (Term term : demand.terms()) {
      if (!matching().implies(term, terms)) {
        return false;
      }
    }
    return true;
  }

  private Matching matching() {
    return terms.size() <= MAX_SCANNED_TERMS ? byScan : byIndex;
  }

  /**
   * Widens the cover to keep all that some demands need. A term that neither QC nor EM finds
   * covered is added (HSR), and past the budget terms are merged (HCR).
   *
   * @return the net difference, which is empty if they were covered already
   */
  public Change widen(Iterable<Demand> demands) {
    Set<FieldSet> lacking = new HashSet<>();
    for (Demand demand : demands) {
      if (!fields.containsAll(demand.fields())) {
        lacking.add(demand.fields());
      }
      for (Term term : demand.terms()) {
        if (!matching().implies(term, terms)) {
          terms.absorb(term, matching().access());
          keepWithinBudget();
        }
      }
    }
    return commit(fields.union(lacking));
  }

  private void keepWithinBudget() {
    while (terms.size() > budget.boxes()) {
      terms.mergeCheapest();
      relaxed = true;
    }
    while (ledger.weight() > budget.bytes()) {
      Disjunct heaviest = ledger.heaviest();
      terms.remove(heaviest);
      terms.absorb(Weights.lighten(heaviest.term()), matching().access());
      relaxed = true;
    }
  }

  private Change commit(FieldSet newFields) {
    FieldSet changed = newFields.equals(fields) ? null : newFields;
    fields = newFields;
    return ledger.commit(changed);
  }

  /** Gives a {@link #fresh} cover the terms and fields of another, with no matching. */
  public Change takeOver(Cover other) {
    other.terms.terms().forEach(terms::add);
    return commit(other.fields);
  }

  /** Returns what {@link #widen} would add and remove for a demand, and changes nothing. */
  public Change preview(Demand demand) {
    Cover copy = fresh();
    terms.terms().forEach(copy.terms::add);
    copy.ledger.numberLike(ledger);
    copy.fields = fields;
    return copy.widen(List.of(demand));
  }

  /**
   * Takes the terms and fields of another cover, unless that would not be smaller. The other is a
   * {@link #fresh} one, widened by those of this one's demands that remain. If it is relaxed, it
   * may keep some readings that this one did not.
   *
   * @return the difference, which is empty if the cover stays as it is
   */
  public Change narrowTo(Cover tight) {
    if (!isWorthNarrowingTo(tight)) {
      return Change.NONE;
    }
    Set<Term> missing = new LinkedHashSet<>(tight.terms.terms());
    for (Disjunct disjunct : List.copyOf(terms.disjuncts())) {
      if (!missing.remove(disjunct.term())) {
        terms.remove(disjunct);
      }
    }
    missing.forEach(terms::add);
    relaxed = tight.relaxed;
    useSample();
    return commit(tight.fields);
  }

  private boolean isWorthNarrowingTo(Cover tight) {
    if (!tight.fields.containsAll(fields)) {
      return true;
    } else if (tight.covers(demand())) {
      return false;
    }
    // Merging depends on order, so one subscriber fewer can change every box and save nothing.
    return !tight.relaxed || terms.relativeSize(tight.terms.terms()) < WORTH_NARROWING;
  }

  /**
   * Makes a change that the cover at the other end of the link made, with no matching.
   *
   * @throws IllegalArgumentException if it removes a term that is not here, or would exceed {@link
   *     Budget#MAX_BOXES} or {@link Budget#MAX_BYTES}; nothing is changed then
   */
  public void apply(Change change) {
    Set<Disjunct> going = new LinkedHashSet<>();
    long weight = ledger.weight() + change.added().stream().mapToLong(Weights::of).sum();
    for (int number : change.removed()) {
      Disjunct disjunct = ledger.numbered(number);
      if (disjunct == null || !going.add(disjunct)) {
        throw new IllegalArgumentException(
            "the cover has no term " + Integer.toUnsignedString(number) + " to remove");
      }
      weight -= ledger.weight(disjunct);
    }
    int size = size() - going.size() + change.added().size();
    if (size > Budget.MAX_BOXES || weight > Budget.MAX_BYTES) {
      throw new IllegalArgumentException(
          "a cover of %d terms and %d bytes exceeds the limit of %d terms and %d bytes"
              .formatted(size, weight, Budget.MAX_BOXES, Budget.MAX_BYTES));
    }
    going.forEach(terms::remove);
    change.added().forEach(terms::add);
    FieldSet newFields = change.fields();
    commit(newFields == null ? fields : newFields);
  }

  /** Narrows rising rows, in place, to those that the cover keeps; returns how many remain. */
  public int select(Evaluator readings, int[] rows, int count) {
    Selector selector = terms.size() <= MAX_TRIED_TERMS ? standard : indexed;
    return selector.select(terms, readings, rows, count);
  }

  /** Returns whether the cover is near enough to its box budget to have use for {@link #sample}. */
  public boolean wantsSample() {
    return relaxed || 4 * size() >= 3 * budget.boxes();
  }

  /** Offers readings of the stream, by which to weigh merges. A few of the latest are kept. */
  public void sample(Batch readings) {
    sample.add(readings);
    // A sample that has only moved on is picked up in due course, at no extra cost.
    if (sample.size() > 2 * sampleSizeInUse) {
      useSample();
    }
  }

  private void useSample() {
    sampleSizeInUse = sample.size();
    terms.weighBy(() -> sample.cutTo(sample.size() == 0 ? FieldSet.NONE : testedFields()));
  }

  /** Returns the cover's terms and fields as they are now. */
  public Demand demand() {
    return new Demand(terms.terms(), fields);
  }

  /** Returns the fields that the cover keeps. */
  public FieldSet fields() {
    return fields;
  }

  /** Returns the fields that {@link #select} reads. */
  public FieldSet testedFields() {
    Set<Expr> paths = new HashSet<>();
    List<Expr> tested = new ArrayList<>();
    for (Term term : terms.terms()) {
      term.box().paths().stream().filter(paths::add).forEach(tested::add);
      if (term.residual() != null) {
        tested.add(term.residual());
      }
    }
    return FieldSet.of(Expr.and(tested));
  }

  /** Returns the number of terms. */
  public int size() {
    return terms.size();
  }

  /** Returns whether the budget has made the cover keep more than was asked. A mirror says no. */
  public boolean isRelaxed() {
    return relaxed;
  }

  /** Returns the cover's predicate as a condition. */
  public String sql() {
    return Terms.condition(terms.terms()).sql();
  }

  @Override
  public String toString() {
    return "SELECT " + fields + " WHERE " + sql();
  }
}
