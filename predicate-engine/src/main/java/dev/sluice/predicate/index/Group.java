package dev.sluice.predicate.index;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The tiles of one {@link Shape}: a tree for each value of its key, or just one if it has none. */
final class Group {
  private final Shape shape;
  private final int keyAxis;
  private final int[] axes;
  private final Lanes lanes;

  // The least and the greatest coordinate in each dimension of any tile that the group has held.
  private final double[] envelope;

  private final @Nullable Long2IntOpenHashMap treeByKey;
  private int onlyTree = Forest.EMPTY;
  private int size;

  /** Makes an empty group, which holds its axes until it is closed. */
  Group(Shape shape, Coordinates coordinates) {
    this.shape = shape;
    Axis key = shape.key();
    keyAxis = key == null ? Coordinates.ZERO : coordinates.acquire(key);
    treeByKey =
        key == null ? null : new Long2IntOpenHashMap(1, Long2IntOpenHashMap.FAST_LOAD_FACTOR);
    axes = shape.dimensions().stream().mapToInt(coordinates::acquire).toArray();
    lanes = new Lanes(axes.length);
    envelope = new double[2 * axes.length];
    Arrays.setAll(envelope, i -> i % 2 == 0 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY);
  }

  void close(Coordinates coordinates) {
    if (keyAxis != Coordinates.ZERO) {
      coordinates.release(keyAxis);
    }
    Arrays.stream(axes).forEach(coordinates::release);
  }

  Shape shape() {
    return shape;
  }

  /** Returns the place among the {@link Coordinates} of each dimension. Do not write to it. */
  int[] axes() {
    return axes;
  }

  Lanes lanes() {
    return lanes;
  }

  int dimensions() {
    return axes.length;
  }

  /** Returns the number of tiles. */
  int size() {
    return size;
  }

  void add(long tile, TileStore store, Forest forest) {
    size++;
    for (int d = 0; d < axes.length; d++) {
      envelope[2 * d] = Math.min(envelope[2 * d], store.low(tile, d));
      envelope[2 * d + 1] = Math.max(envelope[2 * d + 1], store.high(tile, d));
    }
    double key = store.key(tile, shape);
    setTree(key, forest.add(this, tree(key), Region.ALL, tile));
  }

  void remove(long tile, TileStore store, Forest forest) {
    size--;
    double key = store.key(tile, shape);
    setTree(key, forest.remove(this, tree(key), Region.ALL, tile));
  }

  /** Returns the tree to search for a reading, whose coordinates start at {@code base}. */
  int treeFor(double[] point, int base) {
    // The constant bound has the compiler unroll the loop whole.
    for (int d = 0; d < Lanes.MAX_DIMENSIONS; d++) {
      if (d < axes.length && !envelops(d, point[base + axes[d]])) {
        return Forest.EMPTY;
      }
    }
    return tree(point[base + keyAxis]);
  }

  /** Is false of NaN. */
  private boolean envelops(int d, double coordinate) {
    return coordinate >= envelope[2 * d] && coordinate <= envelope[2 * d + 1];
  }

  /** Returns the tree for a key, which a group that has none ignores. */
  int tree(double key) {
    return treeByKey == null ? onlyTree : treeByKey.get(Double.doubleToRawLongBits(key));
  }

  private void setTree(double key, int tree) {
    if (treeByKey == null) {
      onlyTree = tree;
    } else if (tree == Forest.EMPTY) {
      treeByKey.remove(Double.doubleToRawLongBits(key));
    } else {
      treeByKey.put(Double.doubleToRawLongBits(key), tree);
    }
  }
}
