package dev.sluice.predicate.index;

import dev.sluice.predicate.index.Region.Turn;
import java.util.Arrays;

/**
 * Descents of many trees, which go down side by side, a level at a time.
 *
 * <p>One descent is a chain of cache misses, each waiting for the last. The steps of different
 * descents wait for nothing, so the processor overlaps their misses.
 */
final class Probes {
  /** What follows the last probe. */
  static final int END = -1;

  // For each probe: where it stands, its group, its reading's coordinates, and the probe after it.
  private int[] trees = {};
  private int[] groups = {};
  private int[] bases = {};
  private int[] nexts = {};
  private int count;

  void clear() {
    count = 0;
  }

  /** Adds a probe at the root of a tree, for the reading whose coordinates start at base. */
  void add(int tree, int group, int base) {
    reserve(1);
    set(count, tree, group, base, count + 1);
    count++;
  }

  /**
   * Returns the first probe, or {@link #END}. They follow in the order in which they were added.
   */
  int first() {
    return count == 0 ? END : 0;
  }

  int next(int probe) {
    return nexts[probe];
  }

  int count() {
    return count;
  }

  int tree(int probe) {
    return trees[probe];
  }

  int group(int probe) {
    return groups[probe];
  }

  int base(int probe) {
    return bases[probe];
  }

  /**
   * Takes each of the probes, of which there are some, down to a cell or an empty tree. At a node
   * that has tiles set aside, a new probe for those joins the order just after it.
   */
  void descend(Nodes nodes, double[] points) {
    nexts[count - 1] = END;
    for (int first = 0; first < count; first += Long.SIZE) {
      // A bit for each probe of this wave that stands at a node.
      long moving = 0;
      int enlisted = 0;
      do {
        for (; enlisted < Math.min(count - first, Long.SIZE); enlisted++) {
          moving |= isNode(trees[first + enlisted]) << enlisted;
        }
        moving = step(nodes, points, first, moving);
      } while (moving != 0 || enlisted < Math.min(count - first, Long.SIZE));
    }
  }

  /** Moves some probes down one level, and returns those that still stand at a node. */
  private long step(Nodes nodes, double[] points, int first, long moving) {
    reserve(Long.SIZE);
    long still = 0;
    for (long left = moving; left != 0; left &= left - 1) {
      int bit = Long.numberOfTrailingZeros(left);
      int probe = first + bit;
      int node = trees[probe];
      int child = nodes.towards(node, points, bases[probe]);
      int aside = nodes.child(node, Turn.ASIDE);
      trees[probe] = child;
      still |= isNode(child) << bit;
      if (aside != Forest.EMPTY) {
        set(count, aside, groups[probe], bases[probe], nexts[probe]);
        nexts[probe] = count++;
      }
    }
    return still;
  }

  /** Returns 1 for a node and else 0, with no branch to wait for a miss. */
  private static long isNode(int tree) {
    return -(long) tree >>> 63;
  }

  private void set(int probe, int tree, int group, int base, int next) {
    trees[probe] = tree;
    groups[probe] = group;
    bases[probe] = base;
    nexts[probe] = next;
  }

  private void reserve(int more) {
    if (count + more > trees.length) {
      int capacity = 2 * (count + more);
      trees = Arrays.copyOf(trees, capacity);
      groups = Arrays.copyOf(groups, capacity);
      bases = Arrays.copyOf(bases, capacity);
      nexts = Arrays.copyOf(nexts, capacity);
    }
  }
}
