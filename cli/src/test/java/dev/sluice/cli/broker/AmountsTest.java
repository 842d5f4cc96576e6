package dev.sluice.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AmountsTest {
  @ParameterizedTest
  @CsvSource({
    "90s,90",
    "30min,1800",
    "12h,43200",
    "14d,1209600",
    "2w,1209600",
    "never,4294967295",
    "9999999999w,4294967295"
  })
  void readsAnExpiry(String text, long seconds) {
    assertThat(Amounts.expirySeconds(text)).isEqualTo(seconds);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2m", "0s", "14", "-1d"})
  void refusesAnExpiryThatIsUnclearOrEmpty(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Amounts.expirySeconds(text))
        .withMessageContaining("14d");
  }
}
