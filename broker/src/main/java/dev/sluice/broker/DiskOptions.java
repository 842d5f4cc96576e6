package dev.sluice.broker;

import java.time.Duration;
import java.util.OptionalLong;

/**
 * How a broker may use its disk.
 *
 * @param budgetBytes what its readings may take; if empty, half of the disk
 * @param syncInterval the least time from one fsync to the next, which acknowledgements wait for
 */
public record DiskOptions(OptionalLong budgetBytes, Duration syncInterval) {
  private static final long MIN_BUDGET_BYTES = 100_000;
  private static final Duration MAX_SYNC_INTERVAL = Duration.ofMinutes(1);

  /** Half the disk, and a sync as soon as there is something to sync. */
  public static final DiskOptions DEFAULT = new DiskOptions(OptionalLong.empty(), Duration.ZERO);

  /** Checks both. */
  public DiskOptions {
    if (budgetBytes.orElse(MIN_BUDGET_BYTES) < MIN_BUDGET_BYTES) {
      throw new IllegalArgumentException("a disk budget is at least 100kB");
    } else if (syncInterval.isNegative() || syncInterval.compareTo(MAX_SYNC_INTERVAL) > 0) {
      throw new IllegalArgumentException("a sync interval is a minute at most");
    }
  }
}
