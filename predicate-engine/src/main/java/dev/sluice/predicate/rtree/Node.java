package dev.sluice.predicate.rtree;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in an {@link RTree}, by which it can be removed; or, inside the tree, a branch. */
public final class Node<T> {
  /** For each dimension, the lowest and the highest coordinate. */
  final int[] bounds;

  /** Null for a branch. */
  final @Nullable T value;

  /** 0 for a value, 1 for the branches that hold values, and so on up. */
  final int level;

  final List<Node<T>> children;
  @Nullable Node<T> parent;

  Node(int[] bounds, T value) {
    this.bounds = bounds;
    this.value = value;
    this.level = 0;
    this.children = List.of();
  }

  Node(int dimensions, int level) {
    this.bounds = new int[2 * dimensions];
    this.value = null;
    this.level = level;
    this.children = new ArrayList<>(RTree.MAX_CHILDREN + 1);
    fit();
  }

  void adopt(Node<T> child) {
    children.add(child);
    child.parent = this;
    stretch(child.bounds);
  }

  void stretch(int[] other) {
    for (int i = 0; i < bounds.length; i += 2) {
      bounds[i] = Math.min(bounds[i], other[i]);
      bounds[i + 1] = Math.max(bounds[i + 1], other[i + 1]);
    }
  }

  /** Shrinks a branch to just hold its children. */
  void fit() {
    for (int i = 0; i < bounds.length; i += 2) {
      bounds[i] = Integer.MAX_VALUE;
      bounds[i + 1] = Integer.MIN_VALUE;
    }
    for (Node<T> child : children) {
      stretch(child.bounds);
    }
  }

  boolean liesWithin(int[] other) {
    for (int i = 0; i < bounds.length; i += 2) {
      if (bounds[i] < other[i] || bounds[i + 1] > other[i + 1]) {
        return false;
      }
    }
    return true;
  }

  /** Returns the sum of the edges. */
  long margin() {
    long margin = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      margin += (long) bounds[i + 1] - bounds[i];
    }
    return margin;
  }

  /** Returns how much the margin would grow to hold other bounds. */
  long growthFor(int[] other) {
    long growth = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      growth += Math.max(0, (long) bounds[i] - other[i]);
      growth += Math.max(0, (long) other[i + 1] - bounds[i + 1]);
    }
    return growth;
  }

  /**
   * For a value, returns how far its faces lie from those of other bounds, in sum. For a branch,
   * returns no more than any value below it would.
   */
  long distanceTo(int[] other) {
    long distance = 0;
    for (int i = 0; i < bounds.length; i++) {
      distance +=
          level == 0
              ? Math.abs((long) bounds[i] - other[i])
              : Math.max(
                  0, Math.max((long) bounds[i & ~1] - other[i], (long) other[i] - bounds[i | 1]));
    }
    return distance;
  }

  /** Returns twice the centre in one dimension. */
  long centre(int dimension) {
    return (long) bounds[2 * dimension] + bounds[2 * dimension + 1];
  }
}
