package dev.sluice.predicate.rtree;

import java.util.ArrayList;
import java.util.List;

/**
 * Looks up many points in an {@link RTree} at once. It keeps scratch space, so it is for one
 * thread.
 *
 * <p>One point at a time, nearly every comparison is a branch that the processor cannot predict. So
 * the points go down the tree together: each node narrows the list that its parent kept, a
 * dimension at a time, in loops that do not branch on the outcome.
 */
public final class PointSearch {
  /** Takes each value with the points that its bounds hold. */
  public interface Visitor<T> {
    /** Is given the first {@code count} of {@code points}, at least one, and may overwrite them. */
    void visit(T value, int[] points, int count);
  }

  private final List<int[]> keptByLevel = new ArrayList<>();

  /**
   * Visits each value whose bounds hold some of the first {@code count} of {@code points}.
   *
   * @param coordinates for each of the tree's dimensions, each point's coordinate
   * @param sought 1 for each point that is still sought; the visitor ends a point's search with a 0
   */
  public <T> void run(
      RTree<T> tree,
      int[][] coordinates,
      byte[] sought,
      int[] points,
      int count,
      Visitor<T> visitor) {
    for (int level = 0; level <= tree.root().level; level++) {
      if (level == keptByLevel.size()) {
        keptByLevel.add(new int[points.length]);
      } else if (keptByLevel.get(level).length < count) {
        keptByLevel.set(level, new int[points.length]);
      }
    }
    descend(tree.root(), coordinates, sought, points, count, visitor);
  }

  private <T> void descend(
      Node<T> node,
      int[][] coordinates,
      byte[] sought,
      int[] points,
      int count,
      Visitor<T> visitor) {
    int[] kept = keptByLevel.get(node.level);
    int[] from = points;
    int left = count;
    for (int axis = 0; axis < coordinates.length && left > 0; axis++) {
      left = keep(coordinates[axis], node.bounds, axis, sought, from, left, kept);
      from = kept;
    }
    if (coordinates.length == 0) {
      System.arraycopy(points, 0, kept, 0, count);
    }
    if (left == 0) {
      return;
    }
    if (node.value != null) {
      visitor.visit(node.value, kept, left);
    }
    for (int i = 0; i < node.children.size(); i++) {
      descend(node.children.get(i), coordinates, sought, kept, left, visitor);
    }
  }

  private static int keep(
      int[] coordinates, int[] bounds, int axis, byte[] sought, int[] from, int count, int[] to) {
    long low = bounds[2 * axis];
    long high = bounds[2 * axis + 1];
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int point = from[i];
      long coordinate = coordinates[point];
      to[kept] = point;
      // The sign bit is set if the coordinate lies beyond either end.
      kept += (int) (~((coordinate - low) | (high - coordinate)) >>> 63) & sought[point];
    }
    return kept;
  }
}
