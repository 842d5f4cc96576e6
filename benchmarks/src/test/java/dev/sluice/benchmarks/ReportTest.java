package dev.sluice.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final List<Verdict> verdicts = new ArrayList<>();
  private final Report report =
      new Report(
          new PrintStream(printed, true, UTF_8),
          verdict -> verdicts.add(Verdict.parse(verdict.toLine())));
  private final Tally tally = new Tally(List.of(new Result("test", verdicts, true)));

  @Test
  void aTargetIsJudgedByMediansAndNotByTheBestRepeat() {
    Figure ours = Figure.of("/s", 9000, 1500, 1000);
    report.compare("row", ours, "peer", Figure.of("/s", 1000), Target.atLeast(2));

    assertThat(printed.toString(UTF_8))
        .containsSubsequence("1.5k/s (1k..9k)", "peer 1k/s", "1.5x", ">= 2x", "NOT MET");
    assertThat(tally.exitCode()).isEqualTo(1);
  }

  @Test
  void eachSkippedTargetIsCounted() {
    report.check("size", Figure.of(" B", 300), Target.atMost(300));
    report.skip("other", "no server");
    report.skip("a table", 3, "no file");
    report.skip("a row with no target", 0, "no file");

    assertThat(tally.summary()).isEqualTo("1 of 5 targets met; 4 skipped");
    assertThat(tally.exitCode()).isZero();
  }

  @Test
  void aBenchmarkThatBreaksDownIsNamedAndKeepsItsVerdicts() {
    report.check("size", Figure.of(" B", 300), Target.atMost(300));
    Tally broken = new Tally(List.of(new Result("link", verdicts, false)));

    assertThat(broken.summary()).isEqualTo("1 of 1 targets met; did not finish: link");
    assertThat(broken.exitCode()).isEqualTo(1);
  }

  @Test
  void aMarginIsUnderOneForAMissOfEitherKindOfBound() {
    report.check("slow", Figure.of("", 1), Target.atLeast(2));
    report.check("large", Figure.of("", 8), Target.atMost(2));
    report.check("small", Figure.of("", 1), Target.atMost(2));
    report.check("no errors", Figure.of("", 0), Target.atMost(0));

    assertThat(verdicts).extracting(Verdict::margin).containsExactly(0.5, 0.25, 2.0, 1.0);
  }

  @ParameterizedTest
  @CsvSource({"0,0", "0.01234,0.0123", "17,17", "999.6,1k", "766400,766k", "1.15e6,1.15M"})
  void numbersPrintToThreeDigits(double value, String text) {
    assertThat(Figure.format(value)).isEqualTo(text);
  }
}
