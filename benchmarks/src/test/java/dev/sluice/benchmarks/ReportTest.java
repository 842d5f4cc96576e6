package dev.sluice.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final Report report = new Report(new PrintStream(printed, true, UTF_8));

  @Test
  void aTargetIsJudgedByMediansAndNotByTheBestRepeat() {
    Figure ours = Figure.of("/s", 9000, 1500, 1000);
    report.compare("row", ours, "peer", Figure.of("/s", 1000), Target.atLeast(2));

    assertThat(printed.toString(UTF_8))
        .containsSubsequence("1.5k/s (1k..9k)", "peer 1k/s", "1.5x", ">= 2x", "NOT MET");
    assertThat(report.tally().exitCode()).isEqualTo(1);
  }

  @Test
  void aSkippedRowIsCountedApart() {
    report.check("size", Figure.of(" B", 300), Target.atMost(300));
    report.skip("other", "no server");

    assertThat(report.tally().summary()).isEqualTo("1 of 1 targets met; 1 skipped");
    assertThat(report.tally().exitCode()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"0,0", "0.01234,0.0123", "17,17", "999.6,1k", "766400,766k", "1.15e6,1.15M"})
  void numbersPrintToThreeDigits(double value, String text) {
    assertThat(Figure.format(value)).isEqualTo(text);
  }
}
