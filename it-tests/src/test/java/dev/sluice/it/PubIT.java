package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What {@code pub} stores, and what it does not, of a file with a bad line. */
class PubIT extends SharedBroker {
  private static final String GOOD = "n;temp\n" + "1;2,5\n".repeat(10_000);

  @Test
  void aDryRunShowsTheDialectAndSendsNothing() {
    Run dry = solo.sluice("pub", "dry", sandbox.write("dry.csv", GOOD), "--dry-run").exits(0);

    assertThat(dry.out()).contains("semicolons", "decimal commas", "10,000", "\"temp\":2.5");
    assertThat(solo.ask("SELECT n FROM dry").exits(0).rows()).isEmpty();
  }

  @Test
  void aBadLineStoresNothingUntilItIsSetAside() {
    String file = sandbox.write("late.csv", GOOD + "2;3;4\n5;6\n");

    assertThat(solo.sluice("pub", "late", file).exits(2).err())
        .contains("line 10002", "0 readings");
    solo.sluice("pub", "late", file, "--rejects", "bad.csv").exits(0);

    assertThat(sandbox.read("bad.csv")).isEqualTo("n;temp\n2;3;4\n");
    assertThat(solo.ask("SELECT n FROM late").exits(0).rows()).hasSize(10_001);
  }

  @Test
  void aWordAmongDefinedNumbersIsRefusedByItsLine() {
    solo.sluice("sql", "CREATE STREAM typed (temp NUMBER NOT NULL)").exits(0);
    String file = sandbox.write("typed.csv", GOOD + "2;warm\n");

    assertThat(solo.sluice("pub", "typed", file).exits(2).err())
        .contains("line 10002: 'warm' in 'temp' is no number", "0 readings");
    assertThat(solo.sluice("pub", "untyped", file).exits(0).err()).contains("'temp' is text");
    solo.sluice("pub", "typed", file, "--rejects", "warm.csv").exits(0);

    assertThat(solo.ask("SELECT n FROM typed WHERE temp = 2.5").exits(0).rows()).hasSize(10_000);
    assertThat(solo.ask("SELECT tmep FROM typed").exits(2).err()).contains("nearest is 'temp'");
  }
}
