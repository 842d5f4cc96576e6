package dev.sluice.readings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReadingTest {
  /** One reading, as a program makes it and as a row of a batch. */
  static List<Reading> both() {
    Reading made =
        Reading.of(
            "id",
            "EWR",
            "n",
            7,
            "whole",
            7.0,
            "temp",
            31.5,
            "huge",
            0x1p63,
            "ok",
            true,
            "at",
            Instant.EPOCH,
            "gust",
            null);
    return List.of(made, Batch.of(List.of(made, Reading.of("other", 1))).reading(0));
  }

  @ParameterizedTest
  @MethodSource("both")
  void gettersReadEachKind(Reading reading) {
    assertThat(reading.getString("id")).isEqualTo("EWR");
    assertThat(reading.getLong("n")).isEqualTo(7);
    assertThat(reading.getLong("whole")).isEqualTo(7);
    assertThat(reading.getDouble("n")).isEqualTo(7.0);
    assertThat(reading.getDouble("temp")).isEqualTo(31.5);
    assertThat(reading.getBoolean("ok")).isTrue();
    assertThat(reading.getInstant("at")).isEqualTo(Instant.EPOCH);
    assertThat(reading.fields()).startsWith("id", "n").endsWith("gust");
    assertThat(reading.has("gust")).isFalse();
  }

  @ParameterizedTest
  @MethodSource("both")
  void aGetterNamesWhatIsMissingOrOfAnotherKind(Reading reading) {
    for (String field : List.of("gust", "other", "Temp")) {
      assertThatThrownBy(() -> reading.getDouble(field))
          .isInstanceOf(NoSuchElementException.class)
          .hasMessageStartingWith("no value for '" + field + "'");
    }
    for (String field : List.of("temp", "huge", "id")) {
      assertThatThrownBy(() -> reading.getLong(field))
          .isInstanceOf(ClassCastException.class)
          .hasMessageContaining("'" + field + "' is");
    }
  }

  @ParameterizedTest
  @MethodSource("both")
  void aTimeIsAddedToACopy(Reading reading) {
    assertThat(reading.at(Instant.EPOCH).time()).contains(Instant.EPOCH);
    assertThat(reading.at(Instant.EPOCH)).isEqualTo(reading);
    assertThat(reading.time()).isEmpty();
  }

  @Test
  void equalityIgnoresOrderButNotKindsOrNulls() {
    assertThat(Reading.of("a", 1, "b", new byte[] {2}))
        .isEqualTo(Reading.of("b", new byte[] {2}, "a", 1L))
        .hasSameHashCodeAs(Reading.of("b", new byte[] {2}, "a", 1L));
    assertThat(Reading.of("a", 7)).isNotEqualTo(Reading.of("a", 7.0));
    assertThat(Reading.of("a", null)).isNotEqualTo(Reading.of());
    assertThat(Reading.of("a", List.of(1, 2))).isNotEqualTo(Reading.of("a", List.of(2, 1)));
  }

  @Test
  void badArgumentsAreNamed() {
    assertRefused("'b' has no value", "a", 1, "b");
    assertRefused("a name must be text, not 1", 1, 2);
    assertRefused("'a' is given twice", "a", null, "b", 2, "a", 3);
    assertRefused("'a': a reading cannot hold a java.lang.Object", "a", new Object());
    assertRefused(
        "'f0' is given twice",
        IntStream.rangeClosed(0, 50).boxed().flatMap(i -> Stream.of("f" + i % 50, i)).toArray());
  }

  private static void assertRefused(String message, Object... namesAndValues) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Reading.of(namesAndValues))
        .withMessage(message);
  }
}
