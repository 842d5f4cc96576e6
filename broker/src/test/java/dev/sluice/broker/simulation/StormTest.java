package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Runs {@code -Dseeds=N} storms, from {@code -Dseed=FIRST} on. One seed replays one failure. */
class StormTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);
  private static final long SEEDS =
      Long.getLong("seeds", System.getProperty("seed") == null ? 300 : 1);

  @Test
  void eachSubscriberGetsItsWholeAnswerOnceAndInOrder() {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      try {
        new Storm(seed).run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("replay with -Dtest=StormTest -Dseed=" + seed + ": " + e, e);
      }
    }
  }

  @Test
  void aSeedDecidesEverything() {
    for (long seed = 0; seed < 5; seed++) {
      assertThat(new Storm(seed).run().timeline.eventCount())
          .isEqualTo(new Storm(seed).run().timeline.eventCount());
    }
  }
}
