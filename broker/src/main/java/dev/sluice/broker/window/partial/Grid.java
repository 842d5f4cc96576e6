package dev.sluice.broker.window.partial;

import java.util.concurrent.TimeUnit;

/**
 * Numbers spans of time: span n starts at n times the advance, and lasts for the size. Times are
 * milliseconds since the epoch, in which nothing that a reading or a clock can say overflows.
 *
 * @param graceMillis how long after its end a span closes
 */
public record Grid(long sizeMillis, long advanceMillis, long graceMillis) {
  private static final long NANOS_PER_MILLI = 1_000_000;

  /** Returns the millisecond that a time lies in. */
  public static long millis(long nanos) {
    return Math.floorDiv(nanos, NANOS_PER_MILLI);
  }

  /** Returns a time in nanoseconds, or the nearest that a long can hold. */
  public static long nanos(long millis) {
    return TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Returns the first span that holds a time. */
  public long firstAt(long timeMillis) {
    return Math.floorDiv(timeMillis - sizeMillis, advanceMillis) + 1;
  }

  /** Returns the last span that holds a time. */
  public long lastAt(long timeMillis) {
    return Math.floorDiv(timeMillis, advanceMillis);
  }

  public long startMillis(long span) {
    return span * advanceMillis;
  }

  public long endMillis(long span) {
    return startMillis(span) + sizeMillis;
  }

  /** Returns what a clock shows when a span closes. */
  public long closesAtMillis(long span) {
    return endMillis(span) + graceMillis;
  }

  /** Returns the first span that is still open when a clock shows this. */
  public long firstOpenAt(long clockMillis) {
    return firstAt(clockMillis - graceMillis);
  }
}
