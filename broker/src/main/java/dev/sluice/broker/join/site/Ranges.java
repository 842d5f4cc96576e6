package dev.sluice.broker.join.site;

import dev.sluice.broker.join.vector.Range;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of positions, as ranges that neither overlap nor touch. */
public final class Ranges {
  private final NavigableMap<Long, Long> endByStart = new TreeMap<>();

  /** Makes an empty set. */
  public Ranges() {}

  /** Adds a range that is not empty. */
  public void add(Range range) {
    Range joined = range;
    for (Map.Entry<Long, Long> last = endByStart.floorEntry(range.to());
        last != null && last.getValue() >= range.from();
        last = endByStart.floorEntry(range.to())) {
      joined = joined.span(new Range(last.getKey(), last.getValue()));
      endByStart.remove(last.getKey());
    }
    endByStart.put(joined.from(), joined.to());
  }

  /** Returns the least range that holds them all. */
  Range span() {
    return endByStart.isEmpty()
        ? new Range(0, 0)
        : new Range(endByStart.firstKey(), endByStart.lastEntry().getValue());
  }

  /** Returns the first run of a range's positions that the set lacks; empty if it lacks none. */
  public Range firstHole(Range range) {
    Map.Entry<Long, Long> before = endByStart.floorEntry(range.from());
    long from = before == null ? range.from() : Math.max(range.from(), before.getValue());
    Long next = endByStart.higherKey(from);
    return new Range(from, next == null ? range.to() : Math.min(next, range.to()));
  }
}
