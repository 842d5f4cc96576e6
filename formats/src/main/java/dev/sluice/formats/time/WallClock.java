package dev.sluice.formats.time;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.stream.Stream;

/**
 * Turns a series of times on one zone's clocks into times since the epoch.
 *
 * <p>When summer time ends, the clocks show an hour twice. A time in that hour is taken to be the
 * one nearer to the time before it. A time that merely repeats its forerunner moves to the other
 * pass once it has come more often than times in this series do, as in an hourly log. A series that
 * has kept its direction does not turn back by more than a few minutes, however sparse it is.
 */
final class WallClock {
  /** Places whose abbreviations have no other usual meaning, as CST, IST and BST do. */
  private static final List<String> WELL_KNOWN =
      List.of(
          "Europe/Paris",
          "America/New_York",
          "America/Los_Angeles",
          "America/Denver",
          "Europe/Athens",
          "Asia/Tokyo",
          "Australia/Sydney",
          "Pacific/Auckland");

  private static final long MAX_JITTER_NANOS = Duration.ofMinutes(5).toNanos();

  /** A series that turned back counts as steady again after this many steps. */
  private static final int STEADY_STEPS = 32;

  private final ZoneId zone;
  private final ZoneRules rules;
  private final boolean fixed;
  private final int fixedOffsetSeconds;

  private boolean started;
  private long last;
  private boolean falling;
  private long steps;
  private long steadyFromStep = 1;
  private int run;
  private int usualRun = Integer.MAX_VALUE;
  private long repeatedHourTimes;

  WallClock(ZoneId zone) {
    this.zone = zone;
    rules = zone.getRules();
    fixed = rules.isFixedOffset();
    fixedOffsetSeconds = fixed ? ((ZoneOffset) zone.normalized()).getTotalSeconds() : 0;
  }

  /**
   * Returns when the clocks showed the next time of the series.
   *
   * @throws DateTimeException if they skipped it
   */
  long toEpoch(long localNanos) {
    if (fixed) {
      return Nanos.atOffset(localNanos, fixedOffsetSeconds);
    }
    LocalDateTime local =
        LocalDateTime.ofEpochSecond(Math.floorDiv(localNanos, Nanos.SECOND), 0, ZoneOffset.UTC);
    ZoneOffsetTransition change = rules.getTransition(local);
    if (change == null) {
      return advanceTo(Nanos.atOffset(localNanos, rules.getOffset(local).getTotalSeconds()));
    } else if (change.isGap()) {
      throw new DateTimeException(
          "the clocks of %s skipped it; for a clock that ignores summer time, give --zone=%s"
              .formatted(zone, change.getOffsetBefore()));
    }
    repeatedHourTimes++;
    return advanceTo(
        choose(
            Nanos.atOffset(localNanos, change.getOffsetBefore().getTotalSeconds()),
            Nanos.atOffset(localNanos, change.getOffsetAfter().getTotalSeconds())));
  }

  /**
   * Returns the offset that an abbreviation such as CEST stands for: in this zone if it is used
   * here, and otherwise where only one meaning is usual.
   */
  int offsetSeconds(String abbreviation, long localNanos) {
    Instant roughly = Instant.ofEpochSecond(localNanos / Nanos.SECOND);
    for (ZoneId place :
        Stream.concat(Stream.of(zone), WELL_KNOWN.stream().map(ZoneId::of)).toList()) {
      TimeZone names = TimeZone.getTimeZone(place);
      int standard = place.getRules().getStandardOffset(roughly).getTotalSeconds();
      if (abbreviation.equals(names.getDisplayName(false, TimeZone.SHORT, Locale.US))) {
        return standard;
      } else if (abbreviation.equals(names.getDisplayName(true, TimeZone.SHORT, Locale.US))) {
        return standard + (int) Duration.ofHours(1).toSeconds();
      }
    }
    throw new DateTimeException(
        abbreviation + " is no zone, or could be several; give the place that uses it with --zone");
  }

  /** Returns how many times fell in an hour that the clocks showed twice. */
  long repeatedHourTimes() {
    return repeatedHourTimes;
  }

  private long choose(long earlier, long later) {
    long onward = falling ? earlier : later;
    if (!started) {
      return earlier;
    } else if (last == earlier || last == later) {
      return run >= usualRun ? onward : last;
    }
    long middle = earlier + (later - earlier) / 2;
    long nearer = last == middle ? onward : last < middle ? earlier : later;
    boolean turnsBack = (falling ? nearer - last : last - nearer) > MAX_JITTER_NANOS;
    return turnsBack && steps >= steadyFromStep ? onward : nearer;
  }

  private long advanceTo(long time) {
    if (started && time != last) {
      if (steps++ > 0 && falling != (time < last)) {
        steadyFromStep = steps + STEADY_STEPS;
      }
      falling = time < last;
      usualRun = run;
      run = 0;
    }
    run++;
    started = true;
    last = time;
    return time;
  }
}
