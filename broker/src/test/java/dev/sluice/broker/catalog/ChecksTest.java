package dev.sluice.broker.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.predicate.query.Statement;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Reading;
import dev.sluice.readings.Values;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChecksTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");

  private Instant arrival = NOON;

  private Batch apply(String definition, Reading... readings) throws BadReading {
    Statement.Create create = (Statement.Create) Statement.parse("CREATE STREAM s " + definition);
    return new Checks(create.definition())
        .apply(Batch.of(List.of(readings)), Values.epochNanos(arrival));
  }

  private Object timeOf(String settings, Reading reading) throws BadReading {
    return apply("WITH (" + settings + ")", reading).meta(Meta.TIME).get(0);
  }

  private void assertRefused(String definition, int row, String reason, Reading... readings) {
    assertThatThrownBy(() -> apply(definition, readings))
        .hasMessageContaining(reason)
        .isInstanceOfSatisfying(BadReading.class, bad -> assertThat(bad.row()).isEqualTo(row));
  }

  @Test
  void readingsThatFitAreUnchanged() throws BadReading {
    Reading[] readings = {
      Reading.of("i", 7.0, "n", 1, "t", "", "b", true, "at", "2026-01-01", "other", List.of(1)),
      Reading.of("i", 7, "n", 1.5, "t", null, "at", NOON),
      Reading.of()
    };
    assertThat(apply("(i INT, n DOUBLE, t TEXT, b BOOLEAN, at TIMESTAMP)", readings).readings())
        .containsExactly(readings);
  }

  @Test
  void eachTypeRefusesWhatIsNotOfIt() {
    assertRefused("(a INTEGER)", 0, "the number 7.5", Reading.of("a", 7.5));
    assertRefused("(a NUMBER)", 0, "the text '7'", Reading.of("a", "7"));
    assertRefused("(a NUMBER)", 0, "a list", Reading.of("A", List.of(7)));
    assertRefused("(a TEXT)", 0, "the number 7", Reading.of("a", 7));
    assertRefused("(a BOOLEAN)", 0, "the number 1", Reading.of("a", 1));
    assertRefused("(a TIMESTAMP)", 0, "cannot read 'soon'", Reading.of("a", "soon"));
    assertRefused("(a TIMESTAMP NOT NULL)", 0, "absent", Reading.of("b", 1));
    assertRefused("(a TEXT NOT NULL)", 1, "null", Reading.of("a", ""), Reading.of("a", null));
  }

  @Test
  void theFirstBadReadingIsNamedWhicheverFieldItBreaks() {
    assertRefused(
        "(a NUMBER, b NUMBER) WITH (time = 't')",
        1,
        "it has no 't'",
        Reading.of("t", NOON),
        Reading.of(),
        Reading.of("b", "x", "t", NOON),
        Reading.of("a", "x", "t", NOON));
  }

  @Test
  void theTimeFieldMayBeTextANumberOrAPath() throws BadReading {
    long seconds = NOON.getEpochSecond();
    for (Object time : List.of(NOON.toString(), seconds, 1000 * seconds, seconds + 0.0, NOON)) {
      assertThat(timeOf("time = 't'", Reading.of("T", time))).isEqualTo(NOON);
    }
    assertThat(timeOf("time = 't'", Reading.of("t", seconds + 0.25)))
        .isEqualTo(NOON.plusMillis(250));
    assertThat(timeOf("time = 'rx[1].t'", Reading.of("rx", List.of(Map.of("t", seconds)))))
        .isEqualTo(NOON);
    assertThat(timeOf("time = 'a.b'", Reading.of("a.b", seconds, "a", Map.of("b", 0))))
        .isEqualTo(NOON);
    assertThat(timeOf("time = 'Date (UTC'", Reading.of("Date (UTC", seconds))).isEqualTo(NOON);
    assertThat(
            timeOf(
                "time = 't', time_format = 'd/M/yyyy H:mm', zone = '+01:00'",
                Reading.of("t", "1/3/2026 13:00")))
        .isEqualTo(NOON);
  }

  @Test
  void aPublishersOwnTimeIsKept() throws BadReading {
    Batch mixed =
        apply("WITH (time = 't')", Reading.of("t", "junk").at(NOON), Reading.of("t", "1970-01-01"));
    assertThat(mixed.meta(Meta.TIME).get(0)).isEqualTo(NOON);
    assertThat(mixed.meta(Meta.TIME).get(1)).isEqualTo(Instant.EPOCH);
  }

  @Test
  void aDateThatCouldBeTwoIsRefusedWithTheSettingThatSettlesIt() {
    assertRefused("WITH (time = 't')", 0, "time_format", Reading.of("t", "01/03/2026 12:00"));
    assertRefused("WITH (time = 't')", 0, "not a time", Reading.of("t", true));
  }

  @Test
  void aLiveReadingInTheRepeatedHourGetsThePassThatIsUnderWay() throws BadReading {
    for (String utc : List.of("2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z")) {
      arrival = Instant.parse(utc).plusSeconds(2);
      assertThat(timeOf("time = 't', zone = 'Europe/Oslo'", Reading.of("t", "2026-10-25T02:30:00")))
          .isEqualTo(Instant.parse(utc));
    }
  }
}
