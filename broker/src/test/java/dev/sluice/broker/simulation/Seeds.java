package dev.sluice.broker.simulation;

import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** Runs a simulation for {@code -Dseeds=N} seeds from {@code -Dseed=FIRST} on, on every core. */
final class Seeds {
  private static final int MAX_FAILURES = 10;

  private Seeds() {}

  /** Fails with the seeds that fail. One seed alone replays one failure. */
  static void forEach(long byDefault, LongConsumer simulation) {
    long first = Long.getLong("seed", 0);
    long count = Long.getLong("seeds", System.getProperty("seed") == null ? byDefault : 1);
    List<AssertionError> failures =
        LongStream.range(first, first + count)
            .parallel()
            .unordered()
            .mapToObj(seed -> failureOf(seed, simulation))
            .filter(Objects::nonNull)
            .limit(MAX_FAILURES)
            .toList();
    if (!failures.isEmpty()) {
      List<String> messages = failures.stream().map(Throwable::getMessage).toList();
      throw new AssertionError(String.join("\n", messages), failures.get(0).getCause());
    }
  }

  private static AssertionError failureOf(long seed, LongConsumer simulation) {
    try {
      simulation.accept(seed);
      return null;
    } catch (AssertionError | RuntimeException e) {
      return new AssertionError("replay with -Dseed=" + seed + ": " + e, e);
    }
  }
}
