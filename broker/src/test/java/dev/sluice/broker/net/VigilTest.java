package dev.sluice.broker.net;

import static dev.sluice.broker.net.Vigil.SHORT_INTERVAL_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VigilTest {
  private long nowNanos;
  private final Vigil vigil = new Vigil(() -> nowNanos);

  private void workAfter(long idleNanos) {
    nowNanos += idleNanos;
    vigil.onWork();
    nowNanos += 10 * SHORT_INTERVAL_NANOS;
    vigil.onIdle();
  }

  @Test
  void sparseWorkKeepsNobodyAwake() {
    workAfter(SHORT_INTERVAL_NANOS);
    assertThat(vigil.goesOn()).isFalse();
  }

  @Test
  void briskWorkKeepsAThreadAwakeForOneInterval() {
    workAfter(SHORT_INTERVAL_NANOS - 1);
    nowNanos += SHORT_INTERVAL_NANOS - 1;
    assertThat(vigil.goesOn()).isTrue();
    nowNanos++;
    assertThat(vigil.goesOn()).isFalse();
  }

  @Test
  void aLongWaitForTheCoreSuspendsItForAWhile() {
    vigil.onWaited(Vigil.LONG_WAIT_NANOS);
    workAfter(1);
    assertThat(vigil.goesOn()).isFalse();

    workAfter(Vigil.SUSPENSION_PER_WAIT * Vigil.LONG_WAIT_NANOS);
    workAfter(1);
    assertThat(vigil.goesOn()).isTrue();
  }

  @Test
  void oneLongIntervalEndsTheHabit() {
    workAfter(1);
    workAfter(SHORT_INTERVAL_NANOS);
    assertThat(vigil.goesOn()).isFalse();
  }
}
