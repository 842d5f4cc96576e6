package dev.sluice.broker.edge;

import dev.sluice.readings.Values;
import java.time.Instant;

/** When this version was made. A clock that shows an earlier time is wrong. */
public final class Build {
  /** Moved on with each release. It is a constant so that the build stays reproducible. */
  public static final long TIME_NANOS = Values.epochNanos(Instant.parse("2027-01-01T00:00:00Z"));

  private Build() {}
}
