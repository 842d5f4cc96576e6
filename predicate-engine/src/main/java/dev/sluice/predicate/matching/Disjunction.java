package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Term;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A predicate that can change: an OR of terms, in the order they were added. For one thread.
 *
 * <p>All that speeds it up is derived from the terms when first needed, and follows each change.
 * Since its coordinates suit the terms that it started from, it is dropped once those have doubled
 * or been replaced a few times over; so rebuilding adds a constant to the cost of a change.
 */
public final class Disjunction {
  private static final int MIN_REBUILD_SIZE = 8;
  private static final int TURNOVERS_PER_REBUILD = 8;

  /** Hears of each term that comes or goes. */
  public interface Listener {
    /** Hears of a term that has been added. */
    default void added(Disjunct disjunct) {}

    /** Hears of a term that has been removed. */
    default void removed(Disjunct disjunct) {}
  }

  private final Set<Disjunct> disjuncts = new LinkedHashSet<>();
  private final Search scan = new Search.Scan(disjuncts);
  private final Listener listener;
  private Supplier<Batch> sample = () -> Batch.EMPTY;

  private @Nullable Space space;
  private @Nullable Index index;
  private @Nullable Surplus surplus;
  private @Nullable MergeQueue merges;
  private int sizeAtRebuild;
  private int addsSinceRebuild;

  /** Makes the disjunction of some terms. With none it is never true. */
  public Disjunction(List<Term> terms) {
    this(new Listener() {});
    terms.forEach(this::add);
  }

  /** Makes an empty disjunction that reports its changes. */
  public Disjunction(Listener listener) {
    this.listener = listener;
  }

  /** Returns the number of terms. */
  public int size() {
    return disjuncts.size();
  }

  /** Returns the terms as they are now. */
  public List<Term> terms() {
    return disjuncts.stream().map(Disjunct::term).toList();
  }

  /** Returns a live view of the terms' places. */
  public Collection<Disjunct> disjuncts() {
    return Collections.unmodifiableSet(disjuncts);
  }

  /**
   * Has HCR weigh merges by readings of the stream. They are asked for again from time to time, as
   * the terms change. With none it goes by geometry alone.
   */
  public void weighBy(Supplier<Batch> readings) {
    sample = readings;
    dropDerived();
  }

  /** Adds a term, with no matching. */
  public Disjunct add(Term term) {
    if (size() >= 2 * sizeAtRebuild || ++addsSinceRebuild > TURNOVERS_PER_REBUILD * sizeAtRebuild) {
      dropDerived();
    }
    Disjunct disjunct = new Disjunct(term);
    disjuncts.add(disjunct);
    if (space != null) {
      space.place(disjunct);
    }
    if (index != null) {
      index.add(disjunct);
    }
    if (surplus != null) {
      surplus.add(disjunct);
    }
    if (merges != null) {
      merges.add(disjunct);
    }
    listener.added(disjunct);
    return disjunct;
  }

  /** Removes a term, if it is still here. */
  public void remove(Disjunct disjunct) {
    if (disjuncts.remove(disjunct)) {
      if (index != null) {
        index.remove(disjunct);
      }
      listener.removed(disjunct);
    }
  }

  /** Adds a term, and removes those that lie in it. */
  public void absorb(Term term, Access access) {
    List<Disjunct> swallowed = new ArrayList<>();
    search(access)
        .anyInside(
            term.box(),
            held -> {
              if (term.contains(held.term())) {
                swallowed.add(held);
              }
              return false;
            });
    swallowed.forEach(this::remove);
    add(term);
  }

  /**
   * Replaces two terms, of at least two, by their span: HCR among the terms themselves. It takes
   * the pair that seems to add the fewest readings.
   */
  public void mergeCheapest() {
    if (size() < 2) {
      throw new IllegalStateException("nothing to merge among " + size() + " terms");
    }
    if (merges == null) {
      merges = new MergeQueue(disjuncts, index(), surplus());
    }
    MergeQueue.Pair pair = merges.take();
    remove(pair.first());
    remove(pair.second());
    absorb(pair.first().term().span(pair.second().term()), Access.INDEX);
  }

  /**
   * Estimates what share of the readings that this predicate keeps another would keep, by the
   * measure that HCR uses here.
   */
  public double relativeSize(List<Term> other) {
    List<Term> mine = terms();
    List<Term> both = new ArrayList<>(mine);
    both.addAll(other);
    Space shared = new Space(both, sample.get());
    return Surplus.share(other, shared) / Surplus.share(mine, shared);
  }

  /** Returns the term that grows least by taking in another, or null if there are no terms. */
  @Nullable Merge cheapestMerge(Term term, Access access) {
    return surplus().cheapest(term, search(access).near(term.box()), null);
  }

  Search search(Access access) {
    return access == Access.SCAN ? scan : index();
  }

  Index index() {
    if (index == null) {
      index = new Index(space());
      disjuncts.forEach(index::add);
    }
    return index;
  }

  private Surplus surplus() {
    if (surplus == null) {
      surplus = new Surplus(space());
      disjuncts.forEach(surplus::add);
    }
    return surplus;
  }

  private Space space() {
    if (space == null) {
      space = new Space(terms(), sample.get());
      disjuncts.forEach(space::place);
      sizeAtRebuild = Math.max(MIN_REBUILD_SIZE, size());
      addsSinceRebuild = 0;
    }
    return space;
  }

  private void dropDerived() {
    space = null;
    index = null;
    surplus = null;
    merges = null;
  }
}
