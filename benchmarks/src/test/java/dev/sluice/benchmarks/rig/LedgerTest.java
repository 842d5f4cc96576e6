package dev.sluice.benchmarks.rig;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerTest {
  private static final Sample HOT = new Sample("a", 1, 96, 2, 3);
  private static final Sample COLD = new Sample("a", 2, 4, 2, 3);
  private static final Sample ELSEWHERE = new Sample("b", 3, 97, 2, 3);
  private static final Ledger ANSWER =
      Ledger.answer(List.of(Filter.hotterThan(7, 95).from("a")), List.of(HOT, COLD, ELSEWHERE));

  private final Ledger ledger = new Ledger();

  @Test
  void theRightRowsPass() {
    ledger.enter(7, HOT);
    ledger.enter(7, HOT);
    assertThatCode(() -> ledger.await(ANSWER, 2)).doesNotThrowAnyException();
  }

  @Test
  void aRepeatedRowFails() {
    ledger.enter(7, HOT);
    ledger.enter(7, HOT);
    assertThatThrownBy(() -> ledger.await(ANSWER, 1)).hasMessageContaining("2 rows");
  }

  @Test
  void aWrongValueFails() {
    ledger.enter(7, new Sample("a", 1, 96, 2, Math.nextUp(3.0)));
    assertThatThrownBy(() -> ledger.await(ANSWER, 1)).hasMessageContaining("not the right ones");
  }

  @Test
  void aRowForTheWrongFilterFails() {
    ledger.enter(8, HOT);
    assertThatThrownBy(() -> ledger.await(ANSWER, 1)).hasMessageContaining("not the right ones");
  }
}
