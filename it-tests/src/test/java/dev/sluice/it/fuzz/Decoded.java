package dev.sluice.it.fuzz;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What the fuzzers of bytes start from, and what they demand of whatever decodes. */
final class Decoded {
  /** A few bytes can stand for millions of rows, and comparing those would starve the search. */
  private static final int MAX_COMPARED_BYTES = 64 << 10;

  private Decoded() {}

  /** Returns batches whose columns take many different encodings. */
  static List<Batch> samples() {
    List<IntFunction<Reading>> shapes =
        List.of(
            i -> Reading.of("same", 7, "rising", 1000L * i, "wild", i * 0x9E3779B97F4A7C15L),
            i -> Reading.of("decimal", i * 37 % 100 / 4.0, "real", Math.sqrt(i), "on", i % 3 == 0),
            i -> Reading.of("site", i % 2 == 0 ? "EWR" : "Tromsø", "tag", "tag-" + i * i),
            i -> Reading.of("mixed", List.of(i, "x", 0.5, true).get(i % 4), "f" + i % 3, null),
            i -> Reading.of("nested", Map.of("a", List.of(i, Map.of("b", "c")))),
            i -> Reading.of("raw", new byte[] {(byte) i}).at(Instant.ofEpochSecond(60L * i)));
    return shapes.stream()
        .flatMap(shape -> IntStream.of(1, 24).mapToObj(n -> rows(n, shape)))
        .toList();
  }

  static boolean isSmall(Batch batch) {
    return batch.size() + batch.weight() <= MAX_COMPARED_BYTES;
  }

  static void requireSame(Batch first, Batch again) {
    if (!first.readings().equals(again.readings())) {
      throw new AssertionError(first.readings() + " came back as " + again.readings());
    }
  }

  private static Batch rows(int count, IntFunction<Reading> shape) {
    return Batch.of(IntStream.range(0, count).mapToObj(shape).toList());
  }
}
