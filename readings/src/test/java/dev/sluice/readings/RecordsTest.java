package dev.sluice.readings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RecordsTest {
  record Place(float lat, short floor) {}

  record Sample(
      UUID id,
      long count,
      double temp,
      boolean ok,
      char grade,
      Integer missing,
      DayOfWeek day,
      Instant at,
      BigDecimal price,
      Place place,
      List<Place> route,
      Set<String> tags,
      Map<String, Integer> counts) {}

  record Count(int n) {
    Count {
      if (n < 0) {
        throw new IllegalStateException("negative");
      }
    }
  }

  record Keyed(Map<Integer, String> names) {}

  record Timed(Instant at, double temp) {}

  @Property(tries = 200, seed = "1")
  void aRecordComesBackThroughABatch(@ForAll long seed) {
    Random random = new Random(seed);
    Place place = new Place(random.nextFloat(), (short) random.nextInt());
    Sample sample =
        new Sample(
            new UUID(random.nextLong(), random.nextLong()),
            random.nextLong(),
            random.nextGaussian(),
            random.nextBoolean(),
            (char) random.nextInt(),
            null,
            DayOfWeek.of(1 + random.nextInt(7)),
            Values.instant(random.nextLong()),
            BigDecimal.valueOf(10L * random.nextInt(1000) + 5, 2),
            place,
            List.of(place, place),
            Set.of("a", "b"),
            Map.of("x", random.nextInt()));
    Reading reading = Reading.from(sample);
    assertThat(reading.fields()).doesNotContain("missing");
    assertThat(Batch.of(List.of(reading)).reading(0).as(Sample.class)).isEqualTo(sample);
  }

  @Test
  void optionalsAndLocalTimesComeBack() {
    record Shift(
        LocalDate day, LocalTime from, LocalDateTime to, Duration rest, Optional<Integer> crew) {}
    LocalDateTime to = LocalDateTime.of(2026, 1, 31, 17, 30);
    for (Optional<Integer> crew : List.of(Optional.of(4), Optional.<Integer>empty())) {
      Shift shift = new Shift(to.toLocalDate(), LocalTime.NOON, to, Duration.ofMinutes(20), crew);
      Reading reading = Batch.of(List.of(Reading.from(shift))).reading(0);
      assertThat(reading.getString("day")).isEqualTo("2026-01-31");
      assertThat(reading.fields().contains("crew")).isEqualTo(crew.isPresent());
      assertThat(reading.as(Shift.class)).isEqualTo(shift);
    }
  }

  @Test
  void isoTextIsATimeToAGetterAsToARecord() {
    Reading reading = Reading.of("at", "1970-01-01T01:00:00+01:00", "temp", 7);
    assertThat(reading.getInstant("at"))
        .isEqualTo(reading.as(Timed.class).at())
        .isEqualTo(Instant.EPOCH);
  }

  @Test
  void aMapWithNumberKeysComesBack() {
    Keyed keyed = new Keyed(Map.of(1, "one"));
    assertThat(Reading.from(keyed).as(Keyed.class)).isEqualTo(keyed);
  }

  @Test
  void fieldsFitByMeaningAndMayDifferInCase() {
    assertThat(Reading.of("AT", "1970-01-01T00:00:00Z", "temp", 7, "extra", 1).as(Timed.class))
        .isEqualTo(new Timed(Instant.EPOCH, 7));
    assertThat(Reading.of("N", 1, "n", 7.0).as(Count.class)).isEqualTo(new Count(7));
  }

  @Test
  void aFieldThatDoesNotFitIsNamedAndNeverRounded() {
    assertMisfit(Reading.of("n", 7.5), "Count.n: 7.5 does not fit int");
    assertMisfit(Reading.of("n", 1L << 31), "Count.n: 2147483648 does not fit int");
    assertMisfit(Reading.of("n", "7"), "Count.n: 7 does not fit int");
    assertMisfit(Reading.of(), "Count.n: the reading has no value for it; declare it Integer");
    assertMisfit(Reading.of("n", -1), "negative");
  }

  private static void assertMisfit(Reading reading, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> reading.as(Count.class))
        .withMessageEndingWith(message);
  }
}
