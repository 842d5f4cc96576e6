package dev.sluice.predicate.rtree;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Guttman's R-tree over closed integer rectangles. Bounds are arrays that hold, for each dimension,
 * the lowest and then the highest coordinate. For one thread; a search must not change the tree.
 *
 * <p>Insertion goes by margin where Guttman's goes by volume: predicates are often flat in some
 * dimension ({@code x = 3}), where every volume is zero. A full node is halved along the dimension
 * in which its children's centres spread most. A change costs O(log n), and the tree's shape
 * depends on the order of the changes alone.
 */
public final class RTree<T> {
  static final int MAX_CHILDREN = 8;
  static final int MIN_CHILDREN = 3;

  private final int dimensions;
  private Node<T> root;
  private int size;

  /** Makes an empty tree. With no dimensions, every search finds every value. */
  public RTree(int dimensions) {
    this.dimensions = dimensions;
    this.root = new Node<>(dimensions, 1);
  }

  /** Returns the number of values. */
  public int size() {
    return size;
  }

  Node<T> root() {
    return root;
  }

  /** Adds a value. The tree keeps the bounds, which must not change afterwards. */
  public Node<T> add(int[] bounds, T value) {
    if (bounds.length != 2 * dimensions) {
      throw new IllegalArgumentException(bounds.length + " bounds for " + dimensions + " axes");
    }
    Node<T> node = new Node<>(bounds, value);
    insert(node);
    size++;
    return node;
  }

  private void insert(Node<T> node) {
    Node<T> branch = root;
    while (branch.level > node.level + 1) {
      branch.stretch(node.bounds);
      branch = roomiest(branch.children, node.bounds);
    }
    branch.adopt(node);
    while (branch.children.size() > MAX_CHILDREN) {
      Node<T> sibling = split(branch);
      Node<T> parent = branch.parent;
      if (parent == null) {
        parent = new Node<>(dimensions, branch.level + 1);
        parent.adopt(branch);
        root = parent;
      }
      parent.adopt(sibling);
      branch = parent;
    }
  }

  private static <T> Node<T> roomiest(List<Node<T>> branches, int[] bounds) {
    Node<T> best = branches.get(0);
    long least = Long.MAX_VALUE;
    for (Node<T> branch : branches) {
      long growth = branch.growthFor(bounds);
      if (growth < least || (growth == least && branch.margin() < best.margin())) {
        best = branch;
        least = growth;
      }
    }
    return best;
  }

  private Node<T> split(Node<T> branch) {
    List<Node<T>> children = branch.children;
    int cut = children.size() / 2;
    if (dimensions > 0) {
      int axis = widestAxis(children);
      children.sort(Comparator.comparingLong(child -> child.centre(axis)));
      long widestGap = -1;
      for (int i = MIN_CHILDREN; i <= children.size() - MIN_CHILDREN; i++) {
        long gap = children.get(i).centre(axis) - children.get(i - 1).centre(axis);
        if (gap > widestGap) {
          widestGap = gap;
          cut = i;
        }
      }
    }
    Node<T> sibling = new Node<>(dimensions, branch.level);
    List<Node<T>> moved = children.subList(cut, children.size());
    moved.forEach(sibling::adopt);
    moved.clear();
    branch.fit();
    return sibling;
  }

  private int widestAxis(List<Node<T>> nodes) {
    int widest = 0;
    long widestSpread = -1;
    for (int axis = 0; axis < dimensions; axis++) {
      long low = Long.MAX_VALUE;
      long high = Long.MIN_VALUE;
      for (Node<T> node : nodes) {
        low = Math.min(low, node.centre(axis));
        high = Math.max(high, node.centre(axis));
      }
      if (high - low > widestSpread) {
        widestSpread = high - low;
        widest = axis;
      }
    }
    return widest;
  }

  /** Removes a value that {@link #add} put in this tree, and that is still there. */
  public void remove(Node<T> node) {
    Node<T> branch = requireNonNull(node.parent, "the value is not in the tree");
    branch.children.remove(node);
    node.parent = null;
    size--;
    List<Node<T>> orphans = new ArrayList<>();
    for (Node<T> parent = branch.parent; parent != null; parent = branch.parent) {
      if (branch.children.size() < MIN_CHILDREN) {
        parent.children.remove(branch);
        orphans.addAll(branch.children);
      } else {
        branch.fit();
      }
      branch = parent;
    }
    root.fit();
    orphans.forEach(this::insert);
    while (root.level > 1 && root.children.size() == 1) {
      root = root.children.get(0);
      root.parent = null;
    }
  }

  /** Gives every value to an action. */
  public void forEach(Consumer<T> action) {
    forEach(root, action);
  }

  private static <T> void forEach(Node<T> node, Consumer<T> action) {
    if (node.value != null) {
      action.accept(node.value);
    }
    node.children.forEach(child -> forEach(child, action));
  }

  /** Tests the values whose bounds hold the given ones, until one passes. */
  public boolean anyContaining(int[] bounds, Predicate<T> test) {
    return anyReaching(root, bounds, 0, node -> passes(node, test));
  }

  /** Tests the values whose bounds share a point with the given ones, until one passes. */
  public boolean anyOverlapping(int[] bounds, Predicate<T> test) {
    return anyReaching(root, bounds, 1, node -> passes(node, test));
  }

  /** Tests the values whose bounds lie within the given ones, until one passes. */
  public boolean anyInside(int[] bounds, Predicate<T> test) {
    return anyReaching(root, bounds, 1, node -> node.liesWithin(bounds) && passes(node, test));
  }

  private static <T> boolean passes(Node<T> node, Predicate<T> test) {
    return test.test(requireNonNull(node.value));
  }

  /** To overlap is to reach down to the other's top and up to its bottom: containment, swapped. */
  private static <T> boolean anyReaching(
      Node<T> node, int[] bounds, int swap, Predicate<Node<T>> test) {
    int[] mine = node.bounds;
    for (int i = 0; i < mine.length; i += 2) {
      if (mine[i] > bounds[i + swap] || mine[i + 1] < bounds[i + 1 - swap]) {
        return false;
      }
    }
    if (node.level == 0) {
      return test.test(node);
    }
    for (int i = 0; i < node.children.size(); i++) {
      if (anyReaching(node.children.get(i), bounds, swap, test)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns up to {@code count} values whose bounds are most like the given ones, the likest first.
   * The distance is the sum of how far apart the matching faces lie.
   */
  public List<T> nearest(int[] bounds, int count) {
    Nearest<T> nearest = new Nearest<>(bounds, count);
    nearest.visit(root);
    return nearest.values;
  }

  /** A depth-first search, nearer branches first, that skips those beyond the best so far. */
  private static final class Nearest<T> {
    private final int[] bounds;
    private final long[] distances;
    private final List<T> values;

    Nearest(int[] bounds, int count) {
      this.bounds = bounds;
      this.distances = new long[count];
      this.values = new ArrayList<>(count + 1);
      Arrays.fill(distances, Long.MAX_VALUE);
    }

    void visit(Node<T> branch) {
      if (branch.level == 1) {
        for (Node<T> child : branch.children) {
          offer(requireNonNull(child.value), child.distanceTo(bounds));
        }
        return;
      }
      long[] order = new long[branch.children.size()];
      for (int i = 0; i < order.length; i++) {
        order[i] = branch.children.get(i).distanceTo(bounds) * MAX_CHILDREN + i;
      }
      Arrays.sort(order);
      for (long next : order) {
        if (next / MAX_CHILDREN < distances[distances.length - 1]) {
          visit(branch.children.get((int) (next % MAX_CHILDREN)));
        }
      }
    }

    private void offer(T value, long distance) {
      int place = distances.length - 1;
      if (distance >= distances[place]) {
        return;
      }
      if (values.size() == distances.length) {
        values.remove(place);
      }
      for (; place > 0 && distances[place - 1] > distance; place--) {
        distances[place] = distances[place - 1];
      }
      distances[place] = distance;
      values.add(place, value);
    }
  }
}
