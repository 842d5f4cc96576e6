package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The five promises, under every fault at once. {@link Seeds} says how to run more, or replay. */
class StormTest {
  @Test
  void eachSubscriberGetsItsWholeAnswerOnceAndInOrder() {
    Seeds.forEach(300, seed -> new Storm(seed).run());
  }

  @Test
  void soItDoesAtABackboneWhoseSitesAreEdges() {
    Seeds.forEach(40, seed -> new Storm(seed, Storm.Cast.EDGES).run());
  }

  @Test
  void aSeedDecidesEverything() {
    for (long seed = 0; seed < 5; seed++) {
      assertThat(new Storm(seed).run().timeline.eventCount())
          .isEqualTo(new Storm(seed).run().timeline.eventCount());
    }
  }
}
