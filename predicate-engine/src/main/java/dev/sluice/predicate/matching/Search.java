package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Box;
import java.util.Collection;
import java.util.function.Predicate;

/**
 * Finds candidates among a disjunction's terms. Each search offers a test all the terms that stand
 * to a box as its name says, and perhaps others, until one passes. The test must change nothing.
 */
interface Search {
  boolean anyContaining(Box box, Predicate<Disjunct> test);

  /** Offers the terms that hold a box's lowest corner. */
  boolean anyAtCorner(Box box, Predicate<Disjunct> test);

  boolean anyOverlapping(Box box, Predicate<Disjunct> test);

  boolean anyInside(Box box, Predicate<Disjunct> test);

  /** Returns terms that are worth merging with a box: at least two, if there are two. */
  Collection<Disjunct> near(Box box);

  /** Offers every term to every search. */
  record Scan(Collection<Disjunct> all) implements Search {
    @Override
    public boolean anyOverlapping(Box box, Predicate<Disjunct> test) {
      for (Disjunct disjunct : all) {
        if (test.test(disjunct)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public boolean anyContaining(Box box, Predicate<Disjunct> test) {
      return anyOverlapping(box, test);
    }

    @Override
    public boolean anyAtCorner(Box box, Predicate<Disjunct> test) {
      return anyOverlapping(box, test);
    }

    @Override
    public boolean anyInside(Box box, Predicate<Disjunct> test) {
      return anyOverlapping(box, test);
    }

    @Override
    public Collection<Disjunct> near(Box box) {
      return all;
    }
  }
}
