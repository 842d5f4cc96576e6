package dev.sluice.formats.time;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.readings.Values;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeParserTest {
  private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-01-31T14:05:00",
        "2026-01-31 14:05",
        "2026-01-31t13:05:00z",
        "2026-01-31 13:05:00 UTC",
        "2026-01-31T08:05:00-05:00",
        "2026-01-31 18:35:00.000+0530",
        "2026-01-31 15:05:00+02",
        "2026-01-31T14:05:00+01:00[Europe/Oslo]",
        "2026/1/31 14:05:00,0",
        "20260131T130500Z",
        "20260131140500",
        "202601311405",
        "2026 1 31 14 5",
        "2026-01-31 1405",
        "31.01.2026 14.05.00",
        "1/31/2026 2:05:00 PM",
        "1/31/26, 2:05\u202Fp.m.",
        "31 Jan 2026 14:05",
        "31-JAN-26 14:05",
        "January 31, 2026 2:05 pm",
        "Sat, 31 Jan 2026 13:05:00 GMT",
        "31/Jan/2026:13:05:00 +0000",
        "2026-01-31_14-05-00",
        "2026-01-31 14-05",
        "2026:01:31 14:05:00",
        "31. 01. 2026 14:05",
        "14:05:00 31/01/2026",
        "1/31/26 2:05 p",
        "January 31st, 2026 at 2:05PM",
        "Sat Jan 31 14:05:00 2026",
        "Sat Jan 31 13:05:00 UTC 2026",
        "Sat Jan 31 2026 15:05:00 GMT+0200 (Eastern European Standard Time)",
        "2026-01-31 21:05:00 +0800 CST",
        "2026-01-31 08:05 EST",
        "2026-01-31 15:05 CEST",
        "1769864700",
        "1769864700000",
        "1769864700000000",
        "1769864700000000000",
        "1.7698647E9"
      })
  void usualLayoutsNeedNoFormat(String text) {
    assertThat(IsoTime.format(TimeParser.standard(OSLO).parse(text)))
        .isEqualTo("2026-01-31T13:05:00Z");
  }

  @ParameterizedTest
  @CsvSource({
    "2026-01-31,2026-01-31T00:00:00Z",
    "2026-02,2026-02-01T00:00:00Z",
    "20260131,2026-01-31T00:00:00Z",
    "2026-01-31 24:00,2026-02-01T00:00:00Z",
    "1/31/2026 12:00 AM,2026-01-31T00:00:00Z",
    "1/31/2026 12:00 PM,2026-01-31T12:00:00Z",
    "2016-12-31T23:59:60Z,2016-12-31T23:59:59Z",
    "1769864700.123456789,2026-01-31T13:05:00.123456789Z",
    "-1,1969-12-31T23:59:59Z"
  })
  void edgesAreRight(String text, String iso) {
    assertThat(IsoTime.format(TimeParser.standard(UTC).parse(text))).isEqualTo(iso);
  }

  @ParameterizedTest
  @CsvSource({
    "2026-02-30 00:00:00,no such date",
    "2026-01-01 25:00:00,no such time",
    "2026-01-01 13:00 PM,no such time",
    "2026-01-01 9.30,decimal hours",
    "2026-01-01 930,--time-format",
    "2026-01-01 09:00 CST,--zone",
    "2026010109,yyyyMMddHH",
    "2026-01-01 09+01,--time-format",
    "09:00:00,--time-format",
    "9999-12-31 00:00:00,2261",
    "1e999999999,2261",
    "46053.5,spreadsheet",
    "2026-03-29 02:30:00,--zone=+01:00"
  })
  void whatIsNoTimeOrCouldBeTwoIsRefused(String text, String cause) {
    assertThatThrownBy(() -> TimeParser.standard(OSLO).parse(text))
        .isInstanceOf(DateTimeException.class)
        .hasMessageContainingAll(text, cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"01/02/2026", "1.2.2026 9:05:07.25", "01-02-03 9:05 pm", "01/02/2026 09:05Z"})
  void eachFormatThatDoubtOffersReadsTheDateInItsOwnWay(String text) {
    TimeParser parser = TimeParser.standard(UTC);
    parser.survey(text.toCharArray(), 0, text.length());
    List<Long> times =
        Pattern.compile("--time-format \"([^\"]+)\"")
            .matcher(parser.doubt().orElseThrow())
            .results()
            .map(offer -> TimeParser.of(offer.group(1), UTC).parse(text))
            .toList();
    assertThat(times).hasSizeGreaterThan(1).doesNotHaveDuplicates();
  }

  @Test
  void nextDayShowsThatTheShortYearIsLast() {
    TimeParser parser = TimeParser.standard(UTC);
    parser.survey("13.01.26".toCharArray(), 0, 8);
    assertThat(parser.doubt()).isPresent();
    assertThat(IsoTime.format(parser.parse("14.01.26"))).startsWith("2026-01-14");
  }

  @Test
  void datesMayNotChangeTheirOrder() {
    TimeParser parser = TimeParser.standard(UTC);
    parser.parse("13/01/2026");
    assertThat(IsoTime.format(parser.parse("01/02/2026"))).startsWith("2026-02-01");
    assertThatThrownBy(() -> parser.parse("01/13/2026")).hasMessageContaining("order");
  }

  @ParameterizedTest
  @CsvSource({
    "d/M/yyyy H,1/2/2026 9,2026-02-01T08:00:00Z",
    "uuuu-DDD HHmm,2026-032 0905,2026-02-01T08:05:00Z",
    "yyyy-MM-dd HH:mm z,2026-02-01 09:05 EST,2026-02-01T14:05:00Z",
    "spreadsheet,46053.586805556,2026-01-31T13:05:00Z",
    "yyyyMMddHH,2026020109,2026-02-01T08:00:00Z",
    "d/M/yy,1/2/98,1998-01-31T23:00:00Z",
    "yyMMddHHmm,2602010905,2026-02-01T08:05:00Z",
    "yyyy,2026,2025-12-31T23:00:00Z",
    "MMM yyyy,Feb 2026,2026-01-31T23:00:00Z",
    "millis,1500,1970-01-01T00:00:01.500Z"
  })
  void formatIsFollowed(String format, String text, String iso) {
    assertThat(IsoTime.format(TimeParser.of(format, OSLO).parse(text))).isEqualTo(iso);
  }

  @ParameterizedTest
  @CsvSource({
    "yyyy-MM-dd hh:mm,2026-01-31 09:05",
    "yyyy-mm-dd,2026-01-31",
    "YYYY-MM-dd,2026-01-31",
    "yyyy-MM-dd,2026-02-30"
  })
  void formatThatReadsOnlyPartIsRefused(String format, String text) {
    assertThatThrownBy(() -> TimeParser.of(format, UTC).parse(text)).hasMessageContaining(format);
  }

  @ParameterizedTest
  @CsvSource({"1,1", "10,1", "30,1", "60,1", "60,3", "10,3"})
  void logThroughTheRepeatedHourKeepsItsOrderEitherWayRound(int stepMinutes, int sensors) {
    List<Instant> times = new ArrayList<>();
    for (int minute = 0; minute <= 6 * 60; minute += stepMinutes) {
      Instant time = Instant.parse("2026-10-24T22:00:00Z").plus(Duration.ofMinutes(minute));
      times.addAll(Collections.nCopies(sensors, time));
    }
    for (int direction = 0; direction < 2; direction++) {
      TimeParser parser = TimeParser.standard(OSLO);
      assertThat(times)
          .map(time -> Values.instant(parser.parse(time.atZone(OSLO).toLocalDateTime().toString())))
          .isEqualTo(times);
      Collections.reverse(times);
    }
  }

  @Test
  void isoAgreesWithJavaBothWays() {
    Random random = new Random(4);
    TimeParser parser = TimeParser.standard(UTC);
    for (int i = 0; i < 20_000; i++) {
      long unit = (long) Math.pow(1000, i % 4);
      long nanos =
          random.nextLong(-9_000_000_000_000_000_000L, 9_000_000_000_000_000_000L) / unit * unit
              + i * unit;
      Instant time = Values.instant(nanos);
      ZoneOffset offset = ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 56));
      assertThat(IsoTime.format(nanos)).isEqualTo(time.toString());
      assertThat(parser.parse(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atOffset(offset))))
          .isEqualTo(nanos);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "23:50 00:05 00:50 01:35 02:10",
        "23:10 23:50 00:40 01:05 01:50 02:10",
        "02:30 02:10 01:15 00:40 23:50",
        "23:50 00:10 00:20 00:19 00:40 00:55 01:05",
        "23:20 23:40 23:30 00:00 00:20 00:10 00:40"
      })
  void anIrregularLogKeepsItsOrderThroughTheRepeatedHour(String utcClocks) {
    TimeParser parser = TimeParser.standard(OSLO);
    for (String clock : utcClocks.split(" ", -1)) {
      Instant time =
          Instant.parse("2026-10-%dT%s:00Z".formatted(clock.startsWith("23") ? 24 : 25, clock));
      assertThat(Values.instant(parser.parse(time.atZone(OSLO).toLocalDateTime().toString())))
          .isEqualTo(time);
    }
  }

  @Test
  void aCountFromAnotherEpochIsPointedOut() {
    TimeParser parser = TimeParser.standard(UTC);
    parser.parse("3786912000.5");
    assertThat(parser.oddCount()).get().asString().contains("2090");
  }
}
