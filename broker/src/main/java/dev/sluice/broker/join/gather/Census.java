package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.site.Ranges;
import dev.sluice.broker.join.vector.Range;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What surveys have told of one side at one origin, as stretches that do not overlap. Small
 * neighbours merge, so there are a few dozen, and two for each step's worth of readings.
 */
final class Census {
  private static final int FREE_STRETCHES = 32;

  /** Merging readings that are here with some that are not forgets which were which. */
  private static final int MIXING_PENALTY = 8;

  private final NavigableMap<Long, Stretch> stretches = new TreeMap<>();
  private final Ranges surveyed = new Ranges();
  private final long stepRows;
  private long rows;

  Census(long stepRows) {
    this.stepRows = stepRows;
  }

  /** Takes a survey's result, for the positions that no other has described. */
  void add(Stretch stretch) {
    boolean shrinks = true;
    while (shrinks && stretches.size() > FREE_STRETCHES + 2 * rows / stepRows) {
      shrinks = mergeSmallest();
    }
    for (Range hole = firstHole(stretch.range());
        !hole.isEmpty();
        hole = firstHole(stretch.range())) {
      Stretch part = stretch.within(hole);
      put(part);
      surveyed.add(hole);
      rows += part.rows();
    }
  }

  private boolean mergeSmallest() {
    Stretch best = null;
    long bestScore = Long.MAX_VALUE;
    Stretch previous = null;
    for (Stretch next : stretches.values()) {
      if (previous != null && previous.range().to() == next.range().from()) {
        long both = previous.rows() + next.rows();
        boolean mixes = (previous.lacking() == 0) != (next.lacking() == 0);
        long score = mixes ? both * MIXING_PENALTY : both;
        if (both <= stepRows && score < bestScore) {
          best = previous;
          bestScore = score;
        }
      }
      previous = next;
    }
    if (best != null) {
      put(best.plus(Objects.requireNonNull(stretches.remove(best.range().to()))));
    }
    return best != null;
  }

  /** All of a range's readings are here. */
  void markWhole(Range range) {
    for (Stretch old : overlapping(range).toList()) {
      Range all = old.range();
      if (all.from() < range.from()) {
        put(old.within(new Range(all.from(), range.from())));
      }
      put(old.within(range).whole());
      if (all.to() > range.to()) {
        put(old.within(new Range(range.to(), all.to())));
      }
    }
  }

  private void put(Stretch stretch) {
    stretches.put(stretch.range().from(), stretch);
  }

  /** Returns the first run of a range that has not been surveyed; empty if all has. */
  Range firstHole(Range range) {
    return surveyed.firstHole(range);
  }

  /** Returns where the last stretch ends. */
  long end() {
    return stretches.isEmpty() ? 0 : stretches.lastEntry().getValue().range().to();
  }

  /** Returns as much of the start of a surveyed range as one step may take. */
  Range step(Range range) {
    long taken = 0;
    for (Stretch stretch : candidates(range)) {
      long more = stretch.range().to() > range.from() ? stretch.within(range).rows() : 0;
      if (taken > 0 && taken + more > stepRows) {
        return new Range(range.from(), stretch.range().from());
      }
      taken += more;
    }
    return range;
  }

  /** Sums up a surveyed range. */
  Stretch sum(Range range) {
    return overlapping(range).map(s -> s.within(range)).reduce(Stretch.empty(range), Stretch::plus);
  }

  /** Returns the least part of a range that holds each of its stretches that passes a test. */
  @Nullable Range narrow(Range range, Predicate<Stretch> test) {
    return overlapping(range)
        .filter(test)
        .map(stretch -> stretch.range().within(range))
        .reduce(Range::span)
        .orElse(null);
  }

  private Stream<Stretch> overlapping(Range range) {
    return candidates(range).stream().filter(stretch -> !stretch.range().within(range).isEmpty());
  }

  private Collection<Stretch> candidates(Range range) {
    Long first = stretches.floorKey(range.from());
    long from = first == null ? range.from() : first;
    return stretches.subMap(from, Math.max(from, range.to())).values();
  }
}
