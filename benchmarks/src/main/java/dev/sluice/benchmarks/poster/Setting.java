package dev.sluice.benchmarks.poster;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Side;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One point of an experiment: a predicate of random boxes in the unit cube, queries and readings.
 *
 * <p>The boxes' volumes add up to about twice the cube's in every setting, so that they overlap
 * enough for exact matching to have something to find. A query's sides are a quarter as long.
 */
record Setting(int disjuncts, int dimensions) {
  private static final double TOTAL_VOLUME = 2;
  private static final double QUERY_SCALE = 0.25;
  private static final int BATCH_ROWS = 1024;

  /** Settings that differ in one respect. */
  record Sweep(String label, boolean byDisjuncts, List<Setting> settings) {
    int x(Setting setting) {
      return byDisjuncts ? setting.disjuncts : setting.dimensions;
    }
  }

  static List<Sweep> sweeps(boolean quick) {
    IntStream disjuncts = quick ? IntStream.of(16, 64) : IntStream.of(16, 64, 256, 1024, 4096);
    IntStream dimensions = quick ? IntStream.of(2) : IntStream.of(1, 2, 4, 6, 8);
    return List.of(
        new Sweep(
            "disjuncts (3 dimensions)", true, disjuncts.mapToObj(n -> new Setting(n, 3)).toList()),
        new Sweep(
            "dimensions (256 disjuncts)",
            false,
            dimensions.mapToObj(d -> new Setting(256, d)).toList()));
  }

  List<Term> predicate() {
    return boxes(new Random(1), disjuncts, 1);
  }

  List<Term> queries(int count) {
    return boxes(new Random(2), count, QUERY_SCALE);
  }

  private List<Term> boxes(Random random, int count, double scale) {
    double typical = scale * Math.pow(TOTAL_VOLUME / disjuncts, 1.0 / dimensions);
    return Stream.generate(() -> box(random, typical)).limit(count).toList();
  }

  private Term box(Random random, double typicalWidth) {
    Box box = Box.ALL;
    for (int i = 0; i < dimensions; i++) {
      double width = typicalWidth * random.nextDouble(0.5, 1.5);
      double low = (1 - width) * random.nextDouble();
      Side side = Side.where(Comparison.GE, low).intersect(Side.where(Comparison.LE, low + width));
      box = box.with(Path.of("f" + i), side);
    }
    return new Term(box, null);
  }

  /** Returns batches of readings that are uniform in the cube. */
  List<Batch> readings(int batches) {
    Random random = new Random(3);
    BatchBuilder builder = new BatchBuilder();
    List<Batch> readings = new ArrayList<>();
    while (readings.size() < batches) {
      for (int row = 0; row < BATCH_ROWS; row++) {
        for (int i = 0; i < dimensions; i++) {
          builder.field("f" + i).setDouble(row, random.nextDouble());
        }
        builder.endRow();
      }
      readings.add(builder.build());
    }
    return readings;
  }
}
