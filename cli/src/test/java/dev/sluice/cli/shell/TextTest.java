package dev.sluice.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @ParameterizedTest
  @CsvSource({
    "999,999 B",
    "1000,1.0 kB",
    "999949,999.9 kB",
    "999950,1.0 MB",
    "9223372036854775807,9.2 EB"
  })
  void sizesRoundIntoTheRightUnit(long bytes, String text) {
    assertThat(Text.bytes(bytes)).isEqualTo(text);
  }
}
