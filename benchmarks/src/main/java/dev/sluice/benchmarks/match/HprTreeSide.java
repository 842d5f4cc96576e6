package dev.sluice.benchmarks.match;

import dev.sluice.benchmarks.match.Filter.Range;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.index.ItemVisitor;
import org.locationtech.jts.index.hprtree.HPRtree;

/**
 * The peer: JTS's Hilbert-packed R-trees, which have two dimensions and are fixed once built.
 *
 * <p>Each disjunct goes in the tree of its two narrowest fields, and any others are checked on a
 * hit. The peer has every advantage that the workloads allow: it sees all subscriptions and the
 * fields' ranges beforehand, takes readings as plain arrays, and allocates nothing as it matches.
 */
final class HprTreeSide implements ItemVisitor {
  /** A disjunct, with the bounds that its tree does not test. */
  private static final class Item {
    final int subscription;
    final boolean hasSiblings;
    final int[] fields;
    final double[] bounds;

    Item(int subscription, boolean hasSiblings, int[] fields, double[] bounds) {
      this.subscription = subscription;
      this.hasSiblings = hasSiblings;
      this.fields = fields;
      this.bounds = bounds;
    }
  }

  private record Tree(int x, int y, HPRtree items) {}

  private final List<String> fields = new ArrayList<>();
  private final DoubleSummaryStatistics[] extents;
  private final double[][] readings;
  private final Tree[] trees;

  private final Envelope point = new Envelope();
  private final int[] lastMatchedAt;
  private int clock;
  private double[] values = {};
  private int row;
  private long digest;

  HprTreeSide(IntFunction<Filter> filters, int count, List<Batch> batches, int nodeCapacity) {
    for (int i = 0; i < batches.get(0).width(); i++) {
      fields.add(batches.get(0).name(i));
    }
    extents = new DoubleSummaryStatistics[fields.size()];
    Arrays.setAll(extents, field -> new DoubleSummaryStatistics());
    readings = batches.stream().map(this::flatten).toArray(double[][]::new);
    lastMatchedAt = new int[count];

    Map<List<Integer>, Tree> byFields = new LinkedHashMap<>();
    Map<List<Integer>, int[]> sharedFields = new LinkedHashMap<>();
    for (int subscription = 0; subscription < count; subscription++) {
      List<List<Range>> disjuncts = filters.apply(subscription).disjuncts();
      for (List<Range> disjunct : disjuncts) {
        List<Range> ranges = new ArrayList<>(disjunct);
        ranges.sort(Comparator.comparingDouble(range -> range.high() - range.low()));
        List<Range> pair = ranges.subList(0, Math.min(2, ranges.size()));
        pair.sort(Comparator.comparing(Range::field));
        Range x = pair.get(0);
        Range y = pair.get(pair.size() - 1);
        List<Range> others = ranges.subList(pair.size(), ranges.size());
        int[] otherFields =
            sharedFields.computeIfAbsent(
                others.stream().map(this::field).toList(),
                list -> list.stream().mapToInt(Integer::intValue).toArray());
        Item item = new Item(subscription, disjuncts.size() > 1, otherFields, bounds(others));
        byFields
            .computeIfAbsent(
                List.of(field(x), field(y)),
                key -> new Tree(field(x), field(y), new HPRtree(nodeCapacity)))
            .items
            .insert(new Envelope(least(x), greatest(x), least(y), greatest(y)), item);
      }
    }
    trees = byFields.values().toArray(Tree[]::new);
    Arrays.stream(trees).forEach(tree -> tree.items.build());
  }

  /** Matches each reading of one of the batches, and returns the {@link Digest}. */
  long match(int batch) {
    values = readings[batch];
    digest = 0;
    int width = fields.size();
    for (row = 0; row * width < values.length; row++) {
      clock++;
      for (Tree tree : trees) {
        double x = values[row * width + tree.x];
        double y = values[row * width + tree.y];
        point.init(x, x, y, y);
        tree.items.query(point, this);
      }
    }
    return digest;
  }

  @Override
  public void visitItem(Object hit) {
    Item item = (Item) hit;
    for (int i = 0; i < item.fields.length; i++) {
      double value = values[row * extents.length + item.fields[i]];
      if (value < item.bounds[2 * i] || value > item.bounds[2 * i + 1]) {
        return;
      }
    }
    if (item.hasSiblings) {
      if (lastMatchedAt[item.subscription] == clock) {
        return;
      }
      lastMatchedAt[item.subscription] = clock;
    }
    digest += Digest.of(row, item.subscription);
  }

  private double[] flatten(Batch batch) {
    double[] flat = new double[batch.size() * fields.size()];
    for (int i = 0; i < flat.length; i++) {
      int field = i % fields.size();
      flat[i] = batch.reading(i / fields.size()).getDouble(fields.get(field));
      extents[field].accept(flat[i]);
    }
    return flat;
  }

  private static double[] bounds(List<Range> ranges) {
    double[] bounds = new double[2 * ranges.size()];
    Arrays.setAll(
        bounds, i -> i % 2 == 0 ? ranges.get(i / 2).least() : ranges.get(i / 2).greatest());
    return bounds;
  }

  private int field(Range range) {
    return fields.indexOf(range.field());
  }

  // The Hilbert order needs finite envelopes, so a threshold stops at its field's last reading.

  private double least(Range range) {
    double floor = Math.min(extents[field(range)].getMin(), range.greatest());
    return Double.isFinite(range.least()) ? range.least() : floor;
  }

  private double greatest(Range range) {
    double ceiling = Math.max(extents[field(range)].getMax(), range.least());
    return Double.isFinite(range.greatest()) ? range.greatest() : ceiling;
  }
}
