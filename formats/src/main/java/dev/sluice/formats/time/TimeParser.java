package dev.sluice.formats.time;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the times of one series, in their order, as nanoseconds since the epoch. Not thread-safe.
 *
 * <p>It learns as it goes: a date such as 13/02/2026 shows that the day comes first in all of them,
 * and the times before one in the repeated hour of autumn show which pass is meant. To let a late
 * date settle an early one, {@link #survey} the series, {@link #rewind}, and then {@link #parse}.
 */
public final class TimeParser {
  static final String OUT_OF_RANGE = "it lies outside the years 1678 to 2261";

  private static final int MAX_LENGTH = 100;
  private static final int MAX_LONG_DIGITS = 18;
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+([.,]\\d*)?([eE][-+]?\\d+)?");
  private static final Pattern PACKED_DATE =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d(\\d{4}|\\d{6})?");

  private static final Pattern PACKED_HOUR =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-3])");

  /**
   * The start of 2000. A count that comes before it is more likely a year, or a logger's uptime.
   */
  private static final long LIKELY_FROM_NANOS = 946_684_800 * Nanos.SECOND;

  /** The start of 2060. A later count is more likely from 1900 or 1904, as NTP's and LabVIEW's. */
  private static final long LIKELY_UNTIL_NANOS = 2_840_140_800L * Nanos.SECOND;

  private final ZoneId zone;
  private final @Nullable NumericTime unit;
  private final @Nullable TimePattern pattern;
  private final WrittenTime written = new WrittenTime();
  private WallClock clock;

  // Once a number has been a count since the epoch, the later ones cannot be anything else.
  private boolean counting;
  private @Nullable String oddCount;

  private TimeParser(ZoneId zone, @Nullable NumericTime unit, @Nullable TimePattern pattern) {
    this.zone = zone;
    this.unit = unit;
    this.pattern = pattern;
    clock = new WallClock(zone);
  }

  /**
   * Returns a parser of ISO 8601, of the other usual layouts, and of counts since the epoch.
   *
   * @param zone holds for a time that names none
   */
  public static TimeParser standard(ZoneId zone) {
    return new TimeParser(zone, null, null);
  }

  /**
   * Returns a parser of one format.
   *
   * @param format a {@link java.time.format.DateTimeFormatter} pattern, or one of {@code seconds},
   *     {@code millis}, {@code micros}, {@code nanos} and {@code spreadsheet}
   * @throws IllegalArgumentException if it is none of these
   */
  public static TimeParser of(String format, ZoneId zone) {
    NumericTime unit = NumericTime.named(format).orElse(null);
    return new TimeParser(zone, unit, unit == null ? new TimePattern(format) : null);
  }

  /**
   * Reads the next time.
   *
   * @throws DateTimeException if it is no time, or could be two; the message is for the user
   */
  public long parse(String text) {
    long time = survey(text.toCharArray(), 0, text.length());
    String doubt = written.doubt();
    if (doubt != null) {
      throw new DateTimeException(doubt);
    }
    return time;
  }

  /**
   * Reads the next time from a range of characters, guessing at a date that could be two. The
   * result holds only if there is then no {@link #doubt}.
   *
   * @throws DateTimeException if it is no time; the message is for the user
   */
  public long survey(char[] text, int from, int to) {
    try {
      long time = unit == null && pattern == null ? scan(text, from, to) : IsoScanner.DECLINED;
      return time != IsoScanner.DECLINED ? time : read(new String(text, from, to - from).strip());
    } catch (ArithmeticException | DateTimeException e) {
      throw new DateTimeException(
          "cannot read '%s' as a time: %s"
              .formatted(
                  new String(text, from, Math.min(to - from, MAX_LENGTH)),
                  e instanceof ArithmeticException ? OUT_OF_RANGE : e.getMessage()),
          e);
    }
  }

  /** Returns, for the user, why the dates so far could be read in two ways, if they could. */
  public Optional<String> doubt() {
    return Optional.ofNullable(written.doubt());
  }

  /** Returns, for the user, why the first number may be no count since the epoch, if it may. */
  public Optional<String> oddCount() {
    return Optional.ofNullable(oddCount);
  }

  /** Returns how many times fell in an hour that the zone's clocks showed twice. */
  public long repeatedHourTimes() {
    return clock.repeatedHourTimes();
  }

  /** Starts the series again, keeping what its dates have shown. */
  public void rewind() {
    clock = new WallClock(zone);
    counting = false;
  }

  /** Starts another series, to which nothing that this one has shown applies. */
  public void forget() {
    rewind();
    written.forget();
    oddCount = null;
  }

  private long scan(char[] text, int from, int to) {
    if (counting && to > from && to - from <= MAX_LONG_DIGITS) {
      long count = 0;
      int at = from;
      while (at < to && text[at] >= '0' && text[at] <= '9') {
        count = 10 * count + (text[at++] - '0');
      }
      if (at == to) {
        return NumericTime.bySize((double) count).toEpoch(count);
      }
    }
    return IsoScanner.scan(text, from, to, clock);
  }

  private long read(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new DateTimeException("it is too long");
    } else if (pattern != null) {
      return pattern.read(text, clock);
    } else if (unit != null) {
      return unit.toEpoch(NumericTime.number(text), clock);
    } else if (!NUMBER.matcher(text).matches()
        || (!counting && PACKED_DATE.matcher(text).matches())) {
      return written.read(text, clock);
    }
    BigDecimal count = NumericTime.number(text);
    if (!counting && NumericTime.couldBeSpreadsheet(count.doubleValue())) {
      throw new DateTimeException(
          "it could be a spreadsheet's days or seconds since 1970;"
              + " give --time-format spreadsheet or --time-format seconds");
    }
    if (!counting && PACKED_HOUR.matcher(text).matches()) {
      throw new DateTimeException(
          "it could be a date and an hour, or seconds since 1970;"
              + " give --time-format yyyyMMddHH or --time-format seconds");
    }
    long time = NumericTime.bySize(count.doubleValue()).toEpoch(count, clock);
    if (!counting && (time < LIKELY_FROM_NANOS || time >= LIKELY_UNTIL_NANOS)) {
      oddCount =
          "the time '%s' is counted from 1970, which gives %s; --time-format overrides that"
              .formatted(text, IsoTime.format(time));
    }
    counting = true;
    return time;
  }
}
