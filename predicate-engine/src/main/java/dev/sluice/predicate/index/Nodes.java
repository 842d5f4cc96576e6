package dev.sluice.predicate.index;

import dev.sluice.predicate.index.Region.Turn;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * The inner nodes of all trees, half a cache line each, in one array. A node is named by its
 * positive offset there, so a search can keep many in hand as plain integers.
 */
final class Nodes {
  private static final int CUT = 0;
  private static final int ABOVE_AND_BELOW = 1;
  private static final int ASIDE_AND_AXIS = 2;
  private static final int REACH = 3;
  private static final int WORDS = 4;

  // With the array's header, two words put each node within one cache line.
  private static final int FIRST = 2;

  private static final int DIMENSION_BITS = 3;
  private static final long LOW_HALF = 0xFFFF_FFFFL;

  private final IntArrayList free = new IntArrayList();
  private long[] words = {};
  private int limit = FIRST;

  /** Makes a node with no children, which cuts the axis with this number. */
  int add(Split split, int axis) {
    int node = free.isEmpty() ? limit : free.popInt();
    limit = Math.max(limit, node + WORDS);
    words = LongArrays.grow(words, limit);
    words[node + CUT] = Double.doubleToRawLongBits(split.at());
    words[node + ABOVE_AND_BELOW] = 0;
    words[node + ASIDE_AND_AXIS] = (long) axis << DIMENSION_BITS | (split.dimension() + 1);
    words[node + REACH] = Double.doubleToRawLongBits(split.reach());
    return node;
  }

  void remove(int node) {
    free.push(node);
    if (size() == 0) {
      words = new long[0];
      limit = FIRST;
      free.clear();
      free.trim();
    }
  }

  int size() {
    return (limit - FIRST) / WORDS - free.size();
  }

  Split split(int node) {
    return new Split(
        ((int) words[node + ASIDE_AND_AXIS] & (1 << DIMENSION_BITS) - 1) - 1,
        Double.longBitsToDouble(words[node + CUT]),
        Double.longBitsToDouble(words[node + REACH]));
  }

  int child(int node, Turn turn) {
    return (int) (words[node + word(turn)] >> shift(turn));
  }

  void setChild(int node, Turn turn, int child) {
    int at = node + word(turn);
    words[at] = (words[at] & ~(LOW_HALF << shift(turn))) | (child & LOW_HALF) << shift(turn);
  }

  /** Returns the child on the side of a reading, whose coordinates start at {@code base}. */
  int towards(int node, double[] point, int base) {
    double coordinate = point[base + ((int) words[node + ASIDE_AND_AXIS] >>> DIMENSION_BITS)];
    double above = coordinate - Double.longBitsToDouble(words[node + CUT]);
    // The sign picks the half: a branch here would be guessed wrong every other time.
    long sign = Double.doubleToRawLongBits(above) >>> 63;
    return (int) (words[node + ABOVE_AND_BELOW] >> (sign << 5));
  }

  private static int word(Turn turn) {
    return turn == Turn.ASIDE ? ASIDE_AND_AXIS : ABOVE_AND_BELOW;
  }

  private static int shift(Turn turn) {
    return turn == Turn.ABOVE ? 0 : Integer.SIZE;
  }
}
