package dev.sluice.predicate.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The populations that make trees deep, copies many or cells large, if anything does. */
class TreeShapeTest {
  private static final int MANY = 20_000;

  private final Random random = new Random(1);
  private final Twins twins = new Twins();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 6})
  void smallBoxesAreCopiedOnlyAFewTimes(int fields) {
    double width = Math.pow(5.0 / MANY, 1.0 / fields);
    for (int i = 0; i < MANY; i++) {
      twins.add(box(fields, random::nextDouble, () -> width * random.nextDouble(0.5, 1.5)));
    }
    Census census = twins.census();
    assertThat(census.copiesPerTile()).isGreaterThan(1).isLessThan(6);
    assertThat(census.binsPerTile()).isLessThan(fields == 4 ? 12 : 6);
    assertThat(census.depth).isLessThan(22);
    assertThat(twins.check(points(fields, random::nextDouble))).isPositive();
  }

  @Test
  void boxesOfEverySizeAreSetAsideRatherThanCopiedEverywhere() {
    for (int i = 0; i < MANY; i++) {
      twins.add(box(3, random::nextDouble, () -> Math.pow(10, random.nextDouble(-4, 1))));
    }
    Census census = twins.census();
    assertThat(census.binsPerTile()).isLessThan(6);
    assertThat(census.setAside).isPositive();
    assertThat(twins.check(points(3, random::nextDouble))).isPositive();
  }

  /** Whole numbers put readings on bounds; the drift leaves some bins full and others empty. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void binsShareTheirRoomAsBoxesDrift(int fields) {
    int range = (int) (4 * Math.pow(MANY / 10.0, 1.0 / fields));
    for (int round = 0; round < 6; round++) {
      int from = (round % 2) * range / 3;
      while (twins.size() < MANY / 4) {
        twins.add(box(fields, () -> from + random.nextInt(range), () -> 1 + random.nextInt(4)));
      }
      twins.census();
      assertThat(twins.check(points(fields, () -> from + random.nextInt(range)))).isPositive();
      for (int i = 0; i < MANY / 10; i++) {
        twins.removeAny(random);
      }
    }
  }

  @Test
  void aFewLargeBoxesDoNotFillEveryBinOfAFineGrid() {
    for (int i = 0; i < 3000; i++) {
      double width = i % 20 == 0 ? 0.9 : 0.001;
      twins.add(box(2, () -> random.nextDouble(1 - width), () -> width));
    }
    assertThat(twins.census().binsPerTile()).isLessThan(5);
    assertThat(twins.check(points(2, random::nextDouble))).isPositive();
  }

  @Test
  void aHugeBoxAmongSmallOnesIsStoredOnce() {
    for (int i = 0; i < MANY; i++) {
      twins.add(box(2, random::nextDouble, () -> 0.001));
    }
    int before = twins.census().entries;
    twins.add(box(2, () -> -5, () -> 10));
    assertThat(twins.census().entries).isEqualTo(before + 1);
  }

  @Test
  void skewedFieldsMakeTreesNoDeeper() {
    DoubleSupplier skewed = () -> Math.exp(30 * random.nextGaussian());
    for (int i = 0; i < MANY; i++) {
      double low = skewed.getAsDouble();
      twins.add(box(1, () -> low, () -> low / 100));
    }
    assertThat(twins.census().depth).isLessThan(18);
    assertThat(twins.check(points(1, skewed))).isPositive();
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, -1, 1e-9})
  void sortedArrivalsGrowNoChain(double step) {
    for (int i = 0; i < MANY; i++) {
      double low = 1000 + i * step;
      twins.add(box(2, () -> low, () -> Math.abs(3 * step)));
      twins.add(Drift.compare(Comparison.GT, Path.of("x0"), low));
    }
    // Twice a balanced tree's depth; then the bisections, at most 64 in each dimension, that it
    // takes to close in on doubles as near together as the last step puts them.
    assertThat(twins.census().depth).isLessThan(Math.abs(step) < 1 ? 26 + 2 * 64 : 100);
    assertThat(twins.check(points(2, () -> 1000 + random.nextInt(MANY) * step))).isPositive();
  }

  @Test
  void aSlidingWindowLeavesNoTrail() {
    for (int i = 0; i < 5 * MANY; i++) {
      double low = i;
      twins.add(box(1, () -> low, () -> 5));
      if (i >= 1000) {
        twins.removeOldest();
      }
    }
    Census census = twins.census();
    assertThat(census.nodes).isLessThan(200);
    assertThat(census.depth).isLessThan(60);
    assertThat(twins.check(points(1, () -> 5 * MANY - random.nextInt(2000)))).isPositive();
  }

  @Test
  void thresholdsAreHardlyCopied() {
    for (int i = 0; i < MANY; i++) {
      Comparison op = i % 2 == 0 ? Comparison.GT : Comparison.LE;
      twins.add(Drift.compare(op, Path.of("x0"), random.nextDouble()));
    }
    assertThat(twins.census().binsPerTile()).isLessThan(2);
    assertThat(twins.check(points(1, () -> random.nextDouble(-0.1, 1.1)))).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"x0 BETWEEN 1 AND 2 AND x1 > 1", "x0 = 1", "x0 < x1", "TRUE"})
  void identicalSubscriptionsShareNoHugeCell(String sql) {
    Expr condition = Expr.parse(sql);
    for (int i = 0; i < 5000; i++) {
      twins.add(i % 10 == 0 ? box(2, () -> random.nextDouble(3), () -> 0.1) : condition);
    }
    Census census = twins.census();
    assertThat(census.splitsByLot).isPositive();
    assertThat(census.binsPerTile()).isLessThan(2);
    while (twins.size() > 0) {
      assertThat(twins.check(points(2, () -> random.nextInt(6) / 2.0))).isPositive();
      for (int i = 0; i < 1250; i++) {
        twins.removeAny(random);
      }
      twins.census();
    }
  }

  @Test
  void cellsMergeAsSubscriptionsLeave() {
    for (int i = 0; i < MANY; i++) {
      twins.add(box(2, random::nextDouble, () -> 0.01));
    }
    while (twins.size() > 200) {
      twins.removeAny(random);
    }
    assertThat(twins.census().cells).isLessThan(30);
  }

  private static Expr box(int fields, DoubleSupplier lows, DoubleSupplier widths) {
    List<Expr> sides = new ArrayList<>();
    for (int field = 0; field < fields; field++) {
      double low = lows.getAsDouble();
      sides.add(Drift.compare(Comparison.GE, Path.of("x" + field), low));
      sides.add(Drift.compare(Comparison.LE, Path.of("x" + field), low + widths.getAsDouble()));
    }
    return Expr.and(sides);
  }

  private static Batch points(int fields, DoubleSupplier values) {
    BatchBuilder batch = new BatchBuilder();
    for (int row = 0; row < 40; row++) {
      for (int field = 0; field < fields; field++) {
        batch.field("x" + field).setDouble(row, values.getAsDouble());
      }
      batch.endRow();
    }
    return batch.build();
  }
}
