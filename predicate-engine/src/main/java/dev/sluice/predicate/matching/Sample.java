package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Term;
import dev.sluice.readings.Column;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The sampled readings that a predicate does not keep yet: those that a merge could add.
 *
 * <p>They are sorted along each axis, so a count starts from the few within a box's narrowest side.
 */
final class Sample {
  /** The readings along one axis. Each of {@code sorted} is a coordinate, then a row. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Along(Column column, int[] coordinates, long[] sorted) {
    /** Returns how many readings lie below a coordinate. */
    int countBelow(int coordinate) {
      int found = Arrays.binarySearch(sorted, (long) coordinate << Integer.SIZE);
      return found >= 0 ? found : -found - 1;
    }
  }

  private final Space space;
  private final Map<Axis, Along> byAxis = new HashMap<>();
  private final int[] all;
  private final int[] rows;
  private final boolean[] struckOut;
  private int struckCount;

  Sample(Space space) {
    this.space = space;
    this.all = IntStream.range(0, space.sampleSize()).toArray();
    this.rows = new int[all.length];
    this.struckOut = new boolean[all.length];
  }

  /** Strikes out the readings of a term. */
  void strikeOut(Term term, Footprint footprint) {
    int count = Selector.filter(term, space.sample(), rows, inHull(footprint, footprint));
    for (int i = 0; i < count; i++) {
      struckOut[rows[i]] = true;
    }
    struckCount += count;
  }

  double shareStruckOut() {
    return struckCount / Math.max(1.0, all.length);
  }

  /** Returns the share of the sample that the span of two boxes would add. */
  double shareAdded(Footprint a, Footprint b) {
    int count = inHull(a, b);
    for (int i = 0; i < a.axes.length && count > 0; i++) {
      int j = b.sideAlong(a.axes[i], i);
      // Such sides keep their gaps when they merge.
      if (j >= 0 && hasGaps(a, i) && hasGaps(b, j)) {
        Column column = along(a.axes[i]).column;
        int kept = 0;
        for (int k = 0; k < count; k++) {
          if (a.box.side(i).contains(column, rows[k]) || b.box.side(j).contains(column, rows[k])) {
            rows[kept++] = rows[k];
          }
        }
        count = kept;
      }
    }
    return count / Math.max(1.0, all.length);
  }

  private static boolean hasGaps(Footprint footprint, int side) {
    return footprint.discrete[side] || footprint.box.side(side).size() > 1;
  }

  /** Puts in {@code rows} those not struck out that lie within the bounds around two boxes. */
  private int inHull(Footprint a, Footprint b) {
    if (struckCount == all.length) {
      return 0;
    }
    int count = alongNarrowestSide(a, b);
    for (int i = 0; i < a.axes.length && count > 0; i++) {
      int j = b.sideAlong(a.axes[i], i);
      if (j >= 0) {
        int[] coordinates = along(a.axes[i]).coordinates;
        int low = Math.min(a.low(i), b.low(j));
        int high = Math.max(a.high(i), b.high(j));
        int kept = 0;
        for (int k = 0; k < count; k++) {
          if (coordinates[rows[k]] >= low && coordinates[rows[k]] <= high) {
            rows[kept++] = rows[k];
          }
        }
        count = kept;
      }
    }
    return count;
  }

  private int alongNarrowestSide(Footprint a, Footprint b) {
    long[] narrowest = null;
    int from = 0;
    int to = all.length;
    for (int i = 0; i < a.axes.length; i++) {
      int j = b.sideAlong(a.axes[i], i);
      if (j >= 0) {
        Along along = along(a.axes[i]);
        int first = along.countBelow(Math.min(a.low(i), b.low(j)));
        int end = along.countBelow(Math.max(a.high(i), b.high(j)) + 1);
        if (end - first < to - from) {
          narrowest = along.sorted;
          from = first;
          to = end;
        }
      }
    }
    int count = 0;
    for (int i = from; i < to; i++) {
      int row = narrowest == null ? i : (int) narrowest[i];
      rows[count] = row;
      count += struckOut[row] ? 0 : 1;
    }
    return count;
  }

  private Along along(Axis axis) {
    Along along = byAxis.get(axis);
    if (along == null) {
      Column column = space.sample().column(axis.path());
      int[] coordinates = axis.coordinates(column, all, all.length);
      long[] sorted = new long[all.length];
      Arrays.setAll(sorted, row -> (long) coordinates[row] << Integer.SIZE | row);
      Arrays.sort(sorted);
      along = new Along(column, coordinates, sorted);
      byAxis.put(axis, along);
    }
    return along;
  }
}
