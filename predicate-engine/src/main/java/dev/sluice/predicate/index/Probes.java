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

  // The probes that stand at a node.
  private int[] moving = {};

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
    int active = 0;
    int enlisted = 0;
    while (true) {
      for (; enlisted < count; enlisted++) {
        moving[active] = enlisted;
        active += -trees[enlisted] >>> 31;
      }
      if (active == 0) {
        return;
      }
      reserve(active);
      active = step(nodes, points, active);
    }
  }

  /** Moves the moving probes down one level, and returns how many still stand at a node. */
  private int step(Nodes nodes, double[] points, int active) {
    int kept = 0;
    for (int i = 0; i < active; i++) {
      int probe = moving[i];
      int node = trees[probe];
      int child = nodes.towards(node, points, bases[probe]);
      int aside = nodes.child(node, Turn.ASIDE);
      trees[probe] = child;
      moving[kept] = probe;
      kept += -child >>> 31;
      if (aside != Forest.EMPTY) {
        set(count, aside, groups[probe], bases[probe], nexts[probe]);
        nexts[probe] = count++;
      }
    }
    return kept;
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
      moving = Arrays.copyOf(moving, capacity);
    }
  }
}
