package dev.sluice.broker.window.partial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.predicate.query.Aggregate;
import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PartialsTest {
  private static final Random RANDOM = new Random(1);

  /** Aggregates values a few at a time, with so little room that each few go through the disk. */
  private static Object fold(Fold fold, Object... values) throws IOException {
    List<Aggregate> aggregates = List.of(new Aggregate(fold, Path.of("v")));
    Layout layout = new Layout(List.of(), aggregates);
    Table table = new Tables(layout, new Room(1, new Scratch(MemoryStore::new))).newTable();
    Aggregator aggregator = new Aggregator(layout, 1000, 1);
    Batch all =
        Batch.of(Arrays.stream(values).map(v -> Reading.of("v", v).at(Instant.EPOCH)).toList());
    long[] positions = new long[values.length];
    Arrays.setAll(positions, i -> i);
    all = all.withPositions(Column.of(values.length, Kind.INTEGER, positions));
    for (int from = 0, to; from < values.length; from = to) {
      to = Math.min(values.length, from + 1 + RANDOM.nextInt(3));
      aggregator.add(all.slice(from, to), table);
    }
    return layout.results(table.scan(0, 1).take(Long.MAX_VALUE), aggregates).get(0).get(0);
  }

  @Test
  void aSumIsTheNearestDoubleToTheTrueOneInAnyOrder() throws IOException {
    for (int trial = 0; trial < 200; trial++) {
      int spread = List.of(1, 60, 1020).get(trial % 3);
      List<Double> values = new ArrayList<>();
      for (int i = RANDOM.nextInt(100); i >= 0; i--) {
        double value = Math.scalb(RANDOM.nextGaussian(), RANDOM.nextInt(-spread - 50, spread));
        values.addAll(RANDOM.nextBoolean() ? List.of(value, -value) : List.of(value));
      }
      Collections.shuffle(values, RANDOM);
      BigDecimal exact = values.stream().map(BigDecimal::new).reduce(BigDecimal::add).orElseThrow();
      assertThat(fold(Fold.SUM, values.toArray())).isEqualTo(exact.doubleValue());
    }
  }

  @Test
  void integersStayExactUntilTheyOutgrowSixtyFourBits() throws IOException {
    long max = Long.MAX_VALUE;
    assertThat(fold(Fold.SUM, 1L << 53, 1L, "text", null)).isEqualTo((1L << 53) + 1);
    assertThat(fold(Fold.SUM, max, max, -max, -2L)).isEqualTo(max - 2);
    assertThat(fold(Fold.SUM, max, max)).isEqualTo(0x1p64);
    assertThat(fold(Fold.MAX, 0x1p53, (1L << 53) + 1)).isEqualTo((1L << 53) + 1);
    assertThat(fold(Fold.MIN, 7.0, 7L, 7.0)).isEqualTo(7L);
  }

  @Test
  void vastValuesOverflowOnlyWhereTheAnswerDoes() throws IOException {
    double max = Double.MAX_VALUE;
    assertThat(fold(Fold.SUM, max, max)).isNull();
    assertThat(fold(Fold.SUM, max, max, -max, Double.MIN_VALUE, -max)).isEqualTo(Double.MIN_VALUE);
    assertThat(fold(Fold.AVG, max, max)).isEqualTo(max);
    assertThat(fold(Fold.STDDEV, -1e300, 0.0, 1e300)).isEqualTo(1e300);
  }

  @Test
  void aSpreadSurvivesAMeanThatDwarfsIt() throws IOException {
    assertThat(fold(Fold.STDDEV, 1e15 + 0.25, 1e15 + 0.5, 1e15 + 0.75)).isEqualTo(0.25);
    assertThat(fold(Fold.STDDEV, Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MAX_VALUE - 2))
        .isEqualTo(1.0);
    assertThat(fold(Fold.STDDEV, 0.1, 0.1, 0.1)).isEqualTo(0.0);
    assertThat(fold(Fold.STDDEV, 5L, "x")).isNull();
  }

  @Test
  void equalTimesAreToldApartByTheLog() throws IOException {
    Object[] values = {null, "a", 2L, true, List.of(1L), null};
    assertThat(fold(Fold.FIRST, values)).isEqualTo("a");
    assertThat(fold(Fold.LAST, values)).isEqualTo(List.of(1L));
  }

  @Test
  void rangesAgreeWithBitSets() {
    for (int trial = 0; trial < 200; trial++) {
      BitSet a = BitSet.valueOf(RANDOM.longs(trial % 5).toArray());
      BitSet b = BitSet.valueOf(RANDOM.longs(4).toArray());
      Ranges rough = rangesOf(a).rough();
      assertThat(rough.size()).isLessThanOrEqualTo(32);
      assertThat(rangesOf(a).minus(rough).isEmpty()).isTrue();
      for (int i = 0; i < 300; i += 37) {
        assertThat(rangesOf(b).ceiling(i))
            .isEqualTo(b.nextSetBit(i) < 0 ? Ranges.NONE : b.nextSetBit(i));
      }
      Ranges difference = rangesOf(a).minus(rangesOf(b));
      a.andNot(b);
      assertThat(difference.bounds()).isEqualTo(rangesOf(a).bounds());
    }
  }

  private static Ranges rangesOf(BitSet bits) {
    return Ranges.ofBounds(
        Stream.iterate(0, i -> i <= bits.length(), i -> i + 1)
            .filter(i -> bits.get(i) != (i > 0 && bits.get(i - 1)))
            .map(Integer::longValue)
            .toList());
  }
}
