package dev.sluice.proto;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a cell costs, headers included, against what its content needs. */
class SizeTest {
  private static final int ROWS = 4096;

  private final Random random = new Random(1);
  private long walk;

  @ParameterizedTest
  @EnumSource(Effort.class)
  void constantsAndEvenStepsAreNearlyFree(Effort effort) {
    assertThat(bits(effort, row -> "same")).isLessThan(0.05);
    assertThat(bits(effort, row -> 20.5)).isLessThan(0.05);
    assertThat(bits(effort, row -> 1_000_000_000L + row)).isLessThan(0.05);
    assertThat(bits(effort, row -> Instant.ofEpochSecond(1_700_000_000L + 60L * row)))
        .isLessThan(0.06);
  }

  @ParameterizedTest
  @EnumSource(Effort.class)
  void noiseCostsOnlyItsBits(Effort effort) {
    assertThat(bits(effort, row -> random.nextLong() >>> 1)).isLessThan(63.1);
    assertThat(bits(effort, row -> random.nextGaussian())).isLessThan(64.1);
  }

  @ParameterizedTest
  @EnumSource(Effort.class)
  void aCommonDivisorIsTakenOut(Effort effort) {
    assertThat(bits(effort, row -> Instant.ofEpochMilli(random.nextInt(1024)))).isLessThan(10.1);
  }

  @ParameterizedTest
  @EnumSource(Effort.class)
  void decimalsCostTheirDigitsWhateverTheirKindOrDepth(Effort effort) {
    assertThat(bits(effort, row -> random.nextInt(1024) / 100.0)).isLessThan(10.1);
    assertThat(bits(effort, row -> asWritten(random.nextInt(1024) / 10.0))).isLessThan(10.1);
    assertThat(bits(effort, row -> Map.of("a", List.of(random.nextInt(1024) / 10.0))))
        .isLessThan(10.2);
    assertThat(bits(effort, row -> row % 500 == 7 ? -0.0 : random.nextInt(1024) / 10.0))
        .isLessThan(10.3);
  }

  @Test
  void sparsePositionsComeNearTheirEntropy() {
    double share = 0.05;
    double entropy = -(Math.log(share) + (1 / share - 1) * Math.log(1 - share)) / Math.log(2);
    IntFunction<Object> kept =
        row -> walk += 1 + (long) (Math.log(1 - random.nextDouble()) / Math.log(1 - share));
    assertThat(bits(Effort.SMALL, kept)).isLessThan(1.04 * entropy);
  }

  @Test
  void fewDistinctDoublesCostAnIndex() {
    double[] speeds = random.doubles(8).toArray();
    assertThat(bits(Effort.SMALL, row -> speeds[random.nextInt(8)])).isLessThan(3.2);
  }

  @Test
  void runsAndRareValuesCostByTheChange() {
    int[] levels = random.ints(ROWS, 0, 256).toArray();
    assertThat(bits(Effort.SMALL, row -> levels[row / 100])).isLessThan(0.2);
    assertThat(bits(Effort.SMALL, row -> random.nextInt(100) == 0 ? 1.5 : null)).isLessThan(0.2);
  }

  @Test
  void numberedTextsCostTheirNumbers() {
    assertThat(bits(Effort.SMALL, row -> "pump-%05d".formatted(random.nextInt(16_384))))
        .isLessThan(14.1);
    assertThat(bits(Effort.SMALL, row -> Instant.ofEpochSecond(3600L * row).toString()))
        .isLessThan(1);
  }

  @Test
  void aNameCrossesOnce() {
    FrameWriter writer = new FrameWriter(Effort.FAST);
    Message message =
        Message.of(Frame.newBuilder(), Batch.of(List.of(Reading.of("n".repeat(50), 1))));
    assertThat(writer.encode(message).remaining()).isGreaterThan(50);
    assertThat(writer.encode(message).remaining()).isLessThan(10);
  }

  private static Object asWritten(double value) {
    return value == Math.rint(value) ? (Object) (long) value : (Object) value;
  }

  private static double bits(Effort effort, IntFunction<Object> cell) {
    Batch batch =
        Batch.of(IntStream.range(0, ROWS).mapToObj(r -> Reading.of("x", cell.apply(r))).toList());
    return 8.0
        * new FrameWriter(effort).encode(Message.of(Frame.newBuilder(), batch)).remaining()
        / ROWS;
  }
}
