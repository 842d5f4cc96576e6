package dev.sluice.benchmarks.rig;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds what one connection is delivered against what it is owed. Each side is a count of rows and
 * a sum of hashes over the filter and every field. One thread enters rows, and another checks them.
 */
public final class Ledger {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final long POLL_NANOS = 1_000_000;
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  // The sum is written before the count is released, and read after it is acquired.
  private final AtomicLong rows = new AtomicLong();
  private long sum;

  private long owedRows;
  private long owedSum;
  private long[] arrivalNanos = {};

  /** Returns a ledger that also notes when each row came, going round and round an array. */
  public static Ledger timed(long[] arrivalNanos) {
    Ledger ledger = new Ledger();
    ledger.arrivalNanos = arrivalNanos;
    return ledger;
  }

  /** Returns the oracle's ledger: the rows that these filters select from these readings. */
  public static Ledger answer(List<Filter> filters, List<Sample> samples) {
    Ledger answer = new Ledger();
    ClientFilters oracle = new ClientFilters(filters);
    samples.forEach(sample -> oracle.deliver(sample, answer));
    return answer;
  }

  /** Enters a delivered row. */
  public void enter(int filter, Sample sample) {
    if (arrivalNanos.length > 0) {
      arrivalNanos[(int) (rows.getPlain() % arrivalNanos.length)] = System.nanoTime();
    }
    long hash = mix(filter, sample.device().hashCode());
    hash = mix(hash, sample.timestamp());
    hash = mix(hash, Double.doubleToRawLongBits(sample.temperature()));
    hash = mix(hash, Double.doubleToRawLongBits(sample.humidity()));
    sum += mix(hash, Double.doubleToRawLongBits(sample.pressure()));
    rows.setRelease(rows.getPlain() + 1);
  }

  /** Returns the rows entered so far. */
  public long rows() {
    return rows.getAcquire();
  }

  /**
   * Waits until an answer has been delivered this many more times.
   *
   * @throws IllegalStateException if rows stop coming, or are not the ones owed
   */
  public void await(Ledger answer, long times) {
    owedRows += times * answer.rows();
    owedSum += times * answer.sum;
    long seen = rows();
    long seenAt = System.nanoTime();
    while (seen < owedRows && System.nanoTime() - seenAt < PATIENCE.toNanos()) {
      LockSupport.parkNanos(POLL_NANOS);
      if (rows() > seen) {
        seen = rows();
        seenAt = System.nanoTime();
      }
    }
    if (seen != owedRows) {
      throw new IllegalStateException(seen + " rows were delivered, not " + owedRows);
    } else if (sum != owedSum) {
      throw new IllegalStateException("the " + seen + " rows delivered are not the right ones");
    }
  }

  private static long mix(long hash, long value) {
    return Long.rotateLeft(hash * MIXER + value, 29) * MIXER;
  }
}
