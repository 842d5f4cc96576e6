package dev.sluice.proto;

import static dev.sluice.proto.Samples.contents;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Logs outlive builds. If these bytes must change, the stored form needs a new version. */
class StoredFormTest {
  private static final int ROWS = 12;

  private static final String VERSION_1 =
      """
      010c230e73746174696f6e08796561720877696e640874656d700a6c6576656c0a726174696f0a726164696f1064
      72696674696e67181001010001aa0a001445575254726f6d73c3b80906030102040200ba1f0e0209000a06c0e154
      dc6834d426161f0401010008c8c9cacbcc00cecfd0d1d2d30500010affffffffffffffffff010808010400000a00
      0017041309b0b4a1c4eafe90f97f8080808080808008015505318002010872737369010100000280020000000000
      048202010001aaaaaa040000010106736e7201010000020401000a000027d705010003e0ac94b30200ffffffffff
      ffffffff0100000e00000005d83d0002010004010201021b20048080ced181a08dd5250980d8eed1bed10180a8d6
      b907015505060204d00f0002
      """;

  @Test
  void version1IsStillRead() {
    byte[] stored = HexFormat.of().parseHex(VERSION_1.replace("\n", ""));
    Batch got = BatchCodec.decode(stored, 0, stored.length, name -> true, true);
    assertThat(contents(got)).isEqualTo(contents(everyKind()));
  }

  @Test
  void version1IsStillWritten() {
    assertThat(HexFormat.of().formatHex(BatchCodec.encode(everyKind())))
        .isEqualTo(VERSION_1.replace("\n", ""));
  }

  @Test
  void anUnwantedColumnIsNotLookedAt() {
    byte[] stored = BatchCodec.encode(Batch.of(List.of(Reading.of("kept", 1, "spoilt", 2))));
    Arrays.fill(stored, stored.length - 2, stored.length, (byte) -1);
    assertThat(BatchCodec.decode(stored, 0, stored.length, "kept"::equals, true).readings())
        .containsExactly(Reading.of("kept", 1));
  }

  private static Batch everyKind() {
    long[] positions = LongStream.range(1000, 1000 + ROWS).toArray();
    return Batch.of(IntStream.range(0, ROWS).mapToObj(StoredFormTest::reading).toList())
        .withPositions(Column.of(ROWS, Kind.INTEGER, positions));
  }

  private static Reading reading(int row) {
    Object[] drifting = {null, true, "\ud83d", new byte[] {1, 2}, 7.0, Long.MIN_VALUE};
    Object[] cells = {
      "station",
      List.of("EWR", "Tromsø").get(row % 2),
      "year",
      2013,
      "wind",
      row * 70 % 360,
      "temp",
      row == 5 ? -0.0 : (200 + row) / 10.0,
      "level",
      row % 2 == 0 ? (Object) (row / 2) : (Object) (row / 2.0),
      "ratio",
      Math.PI / (1 + row % 2),
      "radio",
      Map.of("rssi", List.of(-row, Map.of("snr", 0.5))),
      "drifting",
      drifting[row % drifting.length]
    };
    return Reading.of(Arrays.copyOf(cells, cells.length - (row == 0 ? 2 : 0)))
        .at(Instant.ofEpochSecond(1_357_020_000L + 3600L * row + row % 2));
  }
}
