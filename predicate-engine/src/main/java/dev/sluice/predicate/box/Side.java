package dev.sluice.predicate.box;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A set of one field's values, absence included.
 *
 * <p>It is a rising list of {@link Cut}s, in and out by turns, so that a range, a set of ten
 * thousand strings and {@code IS NULL} are all one thing. Equal sets have equal lists. Testing a
 * cell is a binary search, and combining two sides is a merge.
 */
public final class Side {
  /** No value. */
  public static final Side EMPTY = new Side();

  /** Every value, and absence. */
  public static final Side ALL = of(Domain.values());

  private static final Side BOOLEANS = of(Domain.FALSE, Domain.TRUE);
  private static final byte DOUBLE = Kind.DOUBLE.code();
  private static final byte INTEGER = Kind.INTEGER.code();
  private static final byte TIME = Kind.TIME.code();

  private final Cut[] cuts;
  private final @Nullable Sketch sketch;

  private Side(Cut... cuts) {
    this.cuts = cuts;
    this.sketch = Sketch.of(cuts);
  }

  /** Returns the whole of some domains, which are given in their own order. */
  static Side of(Domain... domains) {
    Cut[] cuts = new Cut[2 * domains.length];
    for (int i = 0; i < domains.length; i++) {
      cuts[2 * i] = Cut.start(domains[i]);
      cuts[2 * i + 1] = Cut.end(domains[i]);
    }
    return new Side(cuts);
  }

  /** Returns the values x for which {@code x op value} is true; so none of another kind. */
  public static Side where(Comparison op, Object value) {
    if (value instanceof Boolean truth) {
      return (op.holds(Boolean.compare(false, truth)) ? of(Domain.FALSE) : EMPTY)
          .union(op.holds(Boolean.compare(true, truth)) ? of(Domain.TRUE) : EMPTY);
    }
    Cut cut = Cut.at(value, op == Comparison.GT || op == Comparison.LE);
    return switch (op) {
      case EQ -> new Side(cut, Cut.at(value, true));
      case NE -> where(Comparison.LT, value).union(where(Comparison.GT, value));
      case LT, LE -> between(Cut.start(cut.domain()), cut);
      case GT, GE -> between(cut, Cut.end(cut.domain()));
    };
  }

  /** Returns every value that can be compared with this one. */
  static Side comparableWith(Object value) {
    return value instanceof Boolean ? BOOLEANS : of(Cut.at(value, false).domain());
  }

  private static Side between(Cut low, Cut high) {
    return low.compareTo(high) < 0 ? new Side(low, high) : EMPTY;
  }

  /** Returns the union of any number of sides, in one sort. */
  public static Side unionOf(Collection<Side> sides) {
    if (sides.size() == 1) {
      return sides.iterator().next();
    }
    List<Interval> intervals = new ArrayList<>(sides.size());
    for (Side side : sides) {
      for (int i = 0; i < side.size(); i++) {
        intervals.add(side.interval(i));
      }
    }
    intervals.sort((a, b) -> a.low().compareTo(b.low()));
    Cut[] cuts = new Cut[2 * intervals.size()];
    int count = 0;
    for (Interval next : intervals) {
      if (count == 0 || cuts[count - 1].compareTo(next.low()) < 0) {
        cuts[count++] = next.low();
        cuts[count++] = next.high();
      } else if (cuts[count - 1].compareTo(next.high()) < 0) {
        cuts[count - 1] = next.high();
      }
    }
    return new Side(Arrays.copyOf(cuts, count));
  }

  /** Returns whether the side holds nothing. */
  public boolean isEmpty() {
    return cuts.length == 0;
  }

  /** Returns the number of intervals; a single value counts as one. */
  public int size() {
    return cuts.length / 2;
  }

  /** Returns the interval at an index below {@link #size}. They rise, and never touch. */
  public Interval interval(int index) {
    return new Interval(cuts[2 * index], cuts[2 * index + 1]);
  }

  /** Returns all the intervals, rising. */
  public List<Interval> intervals() {
    return IntStream.range(0, size()).mapToObj(this::interval).toList();
  }

  /** Returns the cut at which a side that is not empty starts. */
  public Cut low() {
    return cuts[0];
  }

  /** Returns the cut at which a side that is not empty ends. */
  public Cut high() {
    return cuts[cuts.length - 1];
  }

  /** Returns whether the side holds something, and all of it lies in one domain. */
  public boolean isWithin(Domain domain) {
    return !isEmpty() && low().domain() == domain && high().domain() == domain;
  }

  /** Returns whether each interval is a single value, or a whole domain that has no order. */
  public boolean isDiscrete() {
    for (int i = 0; sketch == null && i < cuts.length; i += 2) {
      if (!cuts[i].enclosesOneValue(cuts[i + 1])) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the side's members if it is a finite set of numbers, times, strings and booleans, each
   * in the form of {@link Cut#value}; else null.
   */
  public @Nullable List<Object> values() {
    List<Object> values = new ArrayList<>(size());
    for (int i = 0; i < size(); i++) {
      Object value = interval(i).onlyValue();
      if (value == null) {
        return null;
      }
      values.add(value);
    }
    return values;
  }

  /** Returns whether one cell is in the side. It is exact, and allocates nothing. */
  public boolean contains(Column column, int row) {
    if (sketch != null
        && column.kind(row) == Kind.TEXT
        && sketch.excludes(column.objects()[(int) column.words()[row]].hashCode())) {
      return false;
    }
    return (Cut.countBelow(cuts, column, row) & 1) == 1;
  }

  /** Narrows rows, in place, to those whose cells are in the side; returns how many remain. */
  public int filter(Column column, int[] rows, int count) {
    if (cuts.length == 2 && (isWithin(Domain.NUMBER) || isWithin(Domain.TIME))) {
      return filterRange(column, rows, count);
    } else if (column.isAll(Kind.TEXT) && 2 * column.objects().length <= count) {
      return filterDictionary(column, rows, count);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += contains(column, row) ? 1 : 0;
    }
    return kept;
  }

  /** Compares doubles, with no branch on the outcome; only a long that ties needs more. */
  private int filterRange(Column column, int[] rows, int count) {
    boolean numbers = isWithin(Domain.NUMBER);
    byte whole = numbers ? INTEGER : TIME;
    double least = low().doubleAbove();
    double greatest = high().doubleBelow();
    double lowKey = low().nearest();
    double highKey = high().nearest();
    byte[] kinds = column.kinds();
    long[] words = column.words();
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      if (kinds[row] == DOUBLE && numbers) {
        double value = Double.longBitsToDouble(words[row]);
        kept += (value >= least ? 1 : 0) & (value <= greatest ? 1 : 0);
      } else if (kinds[row] == whole) {
        double value = (double) words[row];
        kept +=
            value == lowKey || value == highKey
                ? Cut.countBelow(cuts, column, row) & 1
                : (value > lowKey ? 1 : 0) & (value < highKey ? 1 : 0);
      }
    }
    return kept;
  }

  /** Searches once for each distinct string, rather than once for each row. */
  private int filterDictionary(Column column, int[] rows, int count) {
    // 0 is not searched yet; else the lowest bit is the answer.
    byte[] answers = new byte[column.objects().length];
    long[] words = column.words();
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      int entry = (int) words[row];
      if (answers[entry] == 0) {
        answers[entry] = (byte) (contains(column, row) ? 3 : 2);
      }
      rows[kept] = row;
      kept += answers[entry] & 1;
    }
    return kept;
  }

  /** Returns whether the side holds the values that lie just above a cut. */
  public boolean containsJustAbove(Cut cut) {
    return !excludes(cut) && (countUpTo(cut) & 1) == 1;
  }

  private boolean excludes(Cut low) {
    return sketch != null && sketch.excludes(low.valueHash());
  }

  /** Returns whether every value of another side is in this one. */
  public boolean containsAll(Side other) {
    for (int i = 0; i < other.cuts.length; i += 2) {
      int next = excludes(other.cuts[i]) ? 0 : countUpTo(other.cuts[i]);
      if ((next & 1) == 0 || cuts[next].compareTo(other.cuts[i + 1]) < 0) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether the sides share a value. */
  public boolean overlaps(Side other) {
    if (other.cuts.length > cuts.length) {
      return other.overlaps(this);
    }
    for (int i = 0; i < other.cuts.length; i += 2) {
      int next = countUpTo(other.cuts[i]);
      if ((next & 1) == 1 || (next < cuts.length && cuts[next].compareTo(other.cuts[i + 1]) < 0)) {
        return true;
      }
    }
    return false;
  }

  private int countUpTo(Cut cut) {
    int low = 0;
    int high = cuts.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (cuts[middle].compareTo(cut) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns the values that are in either side. */
  public Side union(Side other) {
    return combine(other, (mine, theirs) -> mine || theirs);
  }

  /** Returns the values that are in both sides. */
  public Side intersect(Side other) {
    return combine(other, (mine, theirs) -> mine && theirs);
  }

  /** Returns the values of this side that are not in another. */
  public Side minus(Side other) {
    return combine(other, (mine, theirs) -> mine && !theirs);
  }

  private interface Rule {
    boolean keeps(boolean mine, boolean theirs);
  }

  private Side combine(Side other, Rule rule) {
    Cut[] theirs = other.cuts;
    Cut[] result = new Cut[cuts.length + theirs.length];
    int count = 0;
    int i = 0;
    int j = 0;
    while (i < cuts.length || j < theirs.length) {
      int order = i == cuts.length ? 1 : j == theirs.length ? -1 : cuts[i].compareTo(theirs[j]);
      Cut cut = order <= 0 ? cuts[i] : theirs[j];
      i += order <= 0 ? 1 : 0;
      j += order >= 0 ? 1 : 0;
      if (rule.keeps((i & 1) == 1, (j & 1) == 1) != ((count & 1) == 1)) {
        result[count++] = cut;
      }
    }
    return new Side(count == result.length ? result : Arrays.copyOf(result, count));
  }

  /**
   * Returns a side that holds both, and is no longer than it must be: sets of single values unite,
   * since the gaps between names mean nothing, while ranges stretch until they are no more in
   * number than either side had, as far as their domains allow.
   */
  public Side span(Side other) {
    Side union = union(other);
    int limit = Math.max(size(), other.size());
    return union.isDiscrete() ? union : union.coarsen((union.size() + limit - 1) / limit);
  }

  /**
   * Returns a side that holds this one, made by joining each run of up to {@code factor}
   * neighbouring intervals of a domain into one.
   */
  public Side coarsen(int factor) {
    Cut[] result = new Cut[cuts.length];
    int count = 0;
    int run = 0;
    for (int i = 0; i < cuts.length; i += 2) {
      if (count == 0 || run == factor || result[count - 1].domain() != cuts[i].domain()) {
        result[count] = cuts[i];
        count += 2;
        run = 0;
      }
      result[count - 1] = cuts[i + 1];
      run++;
    }
    return count == cuts.length ? this : new Side(Arrays.copyOf(result, count));
  }

  /** Estimates the characters that the side takes in SQL, for a field whose name is this long. */
  public long weight(int nameLength) {
    long weight = nameLength;
    for (int i = 0; i < cuts.length; i += 2) {
      weight += cuts[i].weight();
      if (!cuts[i].enclosesOneValue(cuts[i + 1])) {
        weight += cuts[i + 1].weight() + 2L * nameLength;
      }
    }
    return weight;
  }

  /** Returns a condition that is true just when a field's value is in the side. */
  public Expr condition(Path path) {
    return SideConditions.of(this, path);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Side side && Arrays.equals(cuts, side.cuts);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(cuts);
  }

  @Override
  public String toString() {
    return condition(Path.of("x")).sql();
  }
}
