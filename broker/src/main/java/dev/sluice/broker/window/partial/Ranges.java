package dev.sluice.broker.window.partial;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A set of panes or windows, by number, as half-open ranges. Immutable. */
public final class Ranges {
  /** Precedes every number. */
  public static final long FIRST = Long.MIN_VALUE;

  /** Follows every number, and stands for none. */
  public static final long NONE = Long.MAX_VALUE;

  public static final Ranges EMPTY = new Ranges(new long[0]);
  public static final Ranges ALL = of(FIRST, NONE);

  private static final int MAX_ROUGH_RANGES = 32;

  private interface Rule {
    boolean keeps(boolean inThis, boolean inOther);
  }

  // Each range's first number and the one after its last. They rise strictly.
  private final long[] bounds;

  private Ranges(long[] bounds) {
    this.bounds = bounds;
  }

  /** Returns the numbers from {@code from} up to {@code to}. */
  public static Ranges of(long from, long to) {
    return from < to ? new Ranges(new long[] {from, to}) : EMPTY;
  }

  /** Returns the set that has these {@link #bounds}. */
  public static Ranges ofBounds(List<Long> bounds) {
    long[] array = bounds.stream().mapToLong(Long::longValue).toArray();
    if (array.length % 2 != 0
        || IntStream.range(1, array.length).anyMatch(i -> array[i - 1] >= array[i])) {
      throw new IllegalArgumentException("ranges out of order");
    }
    return new Ranges(array);
  }

  /** Returns a {@link #rough} set that holds these numbers, which never fall. */
  public static Ranges around(Iterable<Long> numbers) {
    LongArrayList bounds = new LongArrayList();
    for (long number : numbers) {
      if (!bounds.isEmpty() && bounds.getLong(bounds.size() - 1) >= number) {
        bounds.set(bounds.size() - 1, number + 1);
      } else {
        bounds.add(number);
        bounds.add(number + 1);
      }
    }
    return new Ranges(bounds.toLongArray()).rough();
  }

  /** Returns each range's start and end, in order. */
  public List<Long> bounds() {
    return Arrays.stream(bounds).boxed().toList();
  }

  public boolean isEmpty() {
    return bounds.length == 0;
  }

  /** Returns the number of ranges. */
  public int size() {
    return bounds.length / 2;
  }

  /** Returns a range's first number. */
  public long from(int range) {
    return bounds[2 * range];
  }

  /** Returns the number after a range's last. */
  public long to(int range) {
    return bounds[2 * range + 1];
  }

  /** Returns the number after the greatest, or {@link #FIRST} if there is none. */
  public long end() {
    return isEmpty() ? FIRST : bounds[bounds.length - 1];
  }

  public boolean contains(long number) {
    return boundsUpTo(number) % 2 == 1;
  }

  /** Returns the least member that is not below a number, or {@link #NONE}. */
  public long ceiling(long number) {
    int passed = boundsUpTo(number);
    return passed % 2 == 1 ? number : passed < bounds.length ? bounds[passed] : NONE;
  }

  private int boundsUpTo(long number) {
    int found = Arrays.binarySearch(bounds, number);
    return found >= 0 ? found + 1 : -found - 1;
  }

  public Ranges plus(Ranges other) {
    return combine(other, (a, b) -> a || b);
  }

  public Ranges minus(Ranges other) {
    return combine(other, (a, b) -> a && !b);
  }

  /** Returns the members that another set has too. */
  public Ranges within(Ranges other) {
    return combine(other, (a, b) -> a && b);
  }

  /** Returns the members below a number. */
  public Ranges before(long number) {
    return minus(of(number, NONE));
  }

  /** Returns the members from a number on. */
  public Ranges since(long number) {
    return minus(of(FIRST, number));
  }

  private Ranges combine(Ranges other, Rule rule) {
    LongArrayList kept = new LongArrayList();
    long[] edges = Arrays.copyOf(bounds, bounds.length + other.bounds.length);
    System.arraycopy(other.bounds, 0, edges, bounds.length, other.bounds.length);
    Arrays.sort(edges);
    for (long edge : edges) {
      if (rule.keeps(contains(edge), other.contains(edge)) != (kept.size() % 2 == 1)) {
        kept.add(edge);
      }
    }
    return new Ranges(kept.toLongArray());
  }

  /** Returns the numbers that lie within a margin, which is not negative, of a member. */
  public Ranges widened(long margin) {
    Ranges wide = EMPTY;
    for (int i = 0; i < size(); i++) {
      long from = from(i) < FIRST + margin ? FIRST : from(i) - margin;
      wide = wide.plus(of(from, to(i) > NONE - margin ? NONE : to(i) + margin));
    }
    return wide;
  }

  /** Returns a superset of bounded size, in which the narrowest gaps are filled. */
  public Ranges rough() {
    if (size() <= MAX_ROUGH_RANGES) {
      return this;
    }
    long[] gaps = IntStream.range(1, size()).mapToLong(this::gapBefore).sorted().toArray();
    long narrowestKept = gaps[size() - MAX_ROUGH_RANGES];
    long spareTies =
        Arrays.stream(gaps, size() - MAX_ROUGH_RANGES, gaps.length)
            .filter(gap -> gap == narrowestKept)
            .count();
    LongArrayList kept = LongArrayList.of(from(0));
    for (int i = 1; i < size(); i++) {
      if (gapBefore(i) > narrowestKept || (gapBefore(i) == narrowestKept && spareTies-- > 0)) {
        kept.add(to(i - 1));
        kept.add(from(i));
      }
    }
    kept.add(end());
    return new Ranges(kept.toLongArray());
  }

  private long gapBefore(int range) {
    long gap = from(range) - to(range - 1);
    return gap < 0 ? Long.MAX_VALUE : gap;
  }

  @Override
  public String toString() {
    return Arrays.toString(bounds);
  }
}
