package dev.sluice.cli.match;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.Sluice;
import dev.sluice.cli.shell.Recording;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatchCommandTest {
  private static final String COVER = "a < 5 AND b > 0 OR a >= 5 AND b > 1";

  private final Recording recording = new Recording(Map.of());

  private int match(String... arguments) {
    return Sluice.run(
        recording.console(),
        Stream.concat(Stream.of("match"), Stream.of(arguments)).toArray(String[]::new));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          qc  | false | a < 5 AND b > 0 OR a >= 5 AND b > 1
          hsr | false | a < 5 AND b > 0 OR a >= 5 AND b > 1 OR a < 6 AND b = 2
          hcr | false | a >= 5 AND b > 1 OR a < 6 AND b > 0
          em  | true  | a < 5 AND b > 0 OR a >= 5 AND b > 1
          """)
  void jsonHoldsTheVerdictAndTheCoverAfterwards(String algorithm, boolean implied, String cover) {
    assertThat(match(COVER, "a < 6 AND b = 2", "--algorithm", algorithm, "--json")).isZero();
    assertThat(recording.out())
        .isEqualTo("{\"implied\":" + implied + ",\"cover\":\"" + cover + "\"}\n");
  }

  @Test
  void textShowsThePartsThatDoNotMatch() {
    assertThat(match("a > 5", "a > 3 AND a < 9")).isZero();
    assertThat(recording.out())
        .isEqualTo(
            """
            implied:   no
            unmatched: a > 3 AND a <= 5
            cover:     a > 5
                    OR a > 3 AND a < 9
            """);
  }

  @Test
  void aBadConditionIsNamedWithItsPlace() {
    assertThat(match("a > 1", "a > 1 AND\nb >> 2")).isEqualTo(2);
    assertThat(match("a = = 1", "a > 1")).isEqualTo(2);
    assertThat(recording.err()).startsWith("sluice: QUERY:2:4: ").contains("sluice: COVER:1:5: ");
    assertThat(recording.out()).isEmpty();
  }

  @Test
  void runningOutOfSplitsIsReported() {
    assertThat(match(COVER, "a < 6 AND b = 2", "--splits", "0")).isZero();
    assertThat(recording.out()).startsWith("implied:   no");
    assertThat(recording.err()).contains("gave up after 0 splits");
  }

  @Test
  void aFilterOfTwoToTheFortyBoxesIsMatched() {
    String huge =
        IntStream.range(0, 40)
            .mapToObj(i -> "(x" + i + " > 0 OR y" + i + " > 0)")
            .collect(Collectors.joining(" AND "));
    assertThat(match(huge, huge + " AND z = 1")).isZero();
    assertThat(recording.out()).startsWith("implied:   yes");
  }
}
