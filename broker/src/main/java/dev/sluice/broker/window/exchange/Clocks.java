package dev.sluice.broker.window.exchange;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.window.partial.Grid;

/** What a clock may show, in milliseconds since the epoch, besides a time. */
public final class Clocks {
  /** An origin's clock, before it has caught up. */
  public static final long UNKNOWN = Long.MIN_VALUE;

  /** A wish that every known clock meets. */
  public static final long ANY = Long.MIN_VALUE + 1;

  /** A wish that no clock meets. */
  public static final long NEVER = Long.MAX_VALUE;

  private Clocks() {}

  /** Returns this broker's own clock. */
  public static long wallMillis(Context context) {
    return Grid.millis(context.wallNanos());
  }

  /** Returns milliseconds from an arbitrary start, which never jump. */
  public static long steadyMillis(Context context) {
    return Grid.millis(context.loop().nanos());
  }
}
