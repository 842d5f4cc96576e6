package dev.sluice.formats.time;

import java.time.LocalDate;

/** Arithmetic on nanoseconds. Whatever leaves a long throws {@link ArithmeticException}. */
final class Nanos {
  static final long SECOND = 1_000_000_000L;
  static final long DAY = 86_400 * SECOND;

  private Nanos() {}

  /** Returns what a clock shows, counted from when it showed 1970-01-01 00:00. */
  static long of(LocalDate date, long nanoOfDay) {
    return Math.addExact(Math.multiplyExact(date.toEpochDay(), DAY), nanoOfDay);
  }

  /** Returns the time since the epoch at which a clock this far ahead of UTC shows a time. */
  static long atOffset(long localNanos, int offsetSeconds) {
    return Math.subtractExact(localNanos, offsetSeconds * SECOND);
  }
}
