package dev.sluice.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ArrivalsTest {
  private static final long SECONDS = 86_400;

  /** A day in which record {@code n} arrives during second {@code n}. */
  private static Arrivals aDay() {
    Arrivals arrivals = new Arrivals();
    for (long second = 0; second <= SECONDS; second++) {
      arrivals.add(second * 1000, second);
    }
    return arrivals;
  }

  @Test
  void aSpanHoldsWhatIsSoughtAndIsSmallBesideItsAge() {
    Arrivals arrivals = aDay();
    for (long second = 0; second < SECONDS; second += 7) {
      Arrivals.Span span = arrivals.around(second * 1000 + 1, SECONDS).orElseThrow();
      assertThat(second).isBetween(span.from(), span.to());
      assertThat(span.to() - span.from()).isLessThanOrEqualTo(1 + (SECONDS - second) / 4);
    }
  }

  @Test
  void theNextHolderPassesOverTimelyRecordsAloneAndKnowsNothingOfEarlierOnes() {
    Arrivals next = Arrivals.parse(aDay().toBytes());
    long savedMillis = SECONDS * 1000;

    Arrivals.Span span = next.around(savedMillis + 5000, SECONDS + 9).orElseThrow();

    assertThat(span.from()).isEqualTo(SECONDS);
    assertThat(span.mayBeSince(savedMillis + 4999)).isFalse();
    assertThat(span.mayBeSince(savedMillis + 5000)).isTrue();
    assertThat(span.mayBeSince(savedMillis - 60_000)).isTrue();
    assertThat(next.around(savedMillis - 1, SECONDS + 9)).isEmpty();
  }
}
