package dev.sluice.predicate.rtree;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RTreeTest {
  private final Random random = new Random(1);
  private final List<Node<Integer>> live = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 7})
  void searchesEqualAScanWhileTheTreeGrowsAndEmpties(int dimensions) {
    RTree<Integer> tree = new RTree<>(dimensions);
    for (int step = 0; step < 1500 || !live.isEmpty(); step++) {
      if (live.isEmpty() || random.nextInt(10) < (step < 1500 ? 7 : 2)) {
        live.add(tree.add(bounds(dimensions, 60), step));
      } else {
        tree.remove(live.remove(random.nextInt(live.size())));
      }
      if (step % 20 == 0) {
        assertThat(checkedSize(tree.root())).isEqualTo(live.size()).isEqualTo(tree.size());
        checkWindows(tree, bounds(dimensions, 10));
        checkNearest(tree, bounds(dimensions, 60));
        checkPoints(tree, dimensions);
      }
    }
    assertThat(tree.root().level).isEqualTo(1);
  }

  private int[] bounds(int dimensions, int width) {
    int[] bounds = new int[2 * dimensions];
    for (int i = 0; i < bounds.length; i += 2) {
      bounds[i] = random.nextInt(50) == 0 ? Integer.MIN_VALUE : random.nextInt(100) - 50;
      bounds[i + 1] =
          random.nextInt(50) == 0 ? Integer.MAX_VALUE : bounds[i] + random.nextInt(width);
    }
    return bounds;
  }

  /** Checks that the tree is balanced, full enough and tight, and counts its values. */
  private static int checkedSize(Node<Integer> node) {
    if (node.level == 0) {
      return 1;
    }
    int least = node.parent != null ? RTree.MIN_CHILDREN : node.level > 1 ? 2 : 0;
    assertThat(node.children.size()).isBetween(least, RTree.MAX_CHILDREN);
    assertThat(node.children).allMatch(c -> c.parent == node && c.level == node.level - 1);
    for (int i = 0; i < node.bounds.length && !node.children.isEmpty(); i++) {
      int face = i;
      var faces = node.children.stream().mapToInt(c -> c.bounds[face]).summaryStatistics();
      assertThat(node.bounds[i]).isEqualTo(i % 2 == 0 ? faces.getMin() : faces.getMax());
    }
    return node.children.stream().mapToInt(RTreeTest::checkedSize).sum();
  }

  private void checkWindows(RTree<Integer> tree, int[] window) {
    assertThat(found(tree::anyContaining, window))
        .isEqualTo(scan(b -> all(b, i -> b[i] <= window[i] && b[i + 1] >= window[i + 1])));
    int[] wide = IntStream.range(0, window.length).map(i -> i % 2 == 0 ? -40 : 70).toArray();
    assertThat(found(tree::anyInside, wide))
        .isEqualTo(scan(b -> all(b, i -> b[i] >= wide[i] && b[i + 1] <= wide[i + 1])));
    assertThat(found(tree::anyOverlapping, window))
        .isEqualTo(scan(b -> all(b, i -> b[i] <= window[i + 1] && b[i + 1] >= window[i])));
  }

  private void checkNearest(RTree<Integer> tree, int[] probe) {
    List<Long> found = new ArrayList<>();
    for (Integer value : tree.nearest(probe, 5)) {
      live.stream().filter(n -> n.value.equals(value)).forEach(n -> found.add(distance(n, probe)));
    }
    assertThat(found)
        .isEqualTo(live.stream().map(n -> distance(n, probe)).sorted().limit(5).toList());
  }

  private static long distance(Node<Integer> node, int[] probe) {
    return IntStream.range(0, probe.length)
        .mapToLong(i -> Math.abs((long) node.bounds[i] - probe[i]))
        .sum();
  }

  private void checkPoints(RTree<Integer> tree, int dimensions) {
    int count = 6;
    int[][] at = new int[dimensions][];
    Arrays.setAll(at, axis -> random.ints(count, -20, 50).toArray());
    byte[] sought = new byte[count];
    Arrays.fill(sought, (byte) 1);
    List<List<Integer>> found = new ArrayList<>();
    IntStream.range(0, count).forEach(point -> found.add(new ArrayList<>()));
    new PointSearch()
        .run(
            tree,
            at,
            sought,
            IntStream.range(0, count).toArray(),
            count,
            (value, points, n) ->
                Arrays.stream(points, 0, n).forEach(p -> found.get(p).add(value)));
    for (int point = 0; point < count; point++) {
      int p = point;
      assertThat(found.get(p).stream().sorted().toList())
          .isEqualTo(scan(b -> all(b, i -> b[i] <= at[i / 2][p] && at[i / 2][p] <= b[i + 1])));
    }
  }

  private static List<Integer> found(BiPredicate<int[], Predicate<Integer>> search, int[] window) {
    List<Integer> values = new ArrayList<>();
    assertThat(search.test(window, value -> !values.add(value))).isFalse();
    assertThat(search.test(window, value -> true)).isEqualTo(!values.isEmpty());
    return values.stream().sorted().toList();
  }

  private List<Integer> scan(Predicate<int[]> test) {
    return live.stream().filter(n -> test.test(n.bounds)).map(n -> n.value).sorted().toList();
  }

  private static boolean all(int[] bounds, IntPredicate axis) {
    return IntStream.range(0, bounds.length / 2).map(i -> 2 * i).allMatch(axis);
  }
}
