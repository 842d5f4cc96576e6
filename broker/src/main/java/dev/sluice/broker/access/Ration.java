package dev.sluice.broker.access;

import java.time.Duration;

/** A token bucket, kept as the time at which it is full again. For one thread at a time. */
public final class Ration {
  private final long nanosPerToken;
  private final long burstNanos;
  private long fullAtNanos;

  /** Makes a full one that holds {@code burst} tokens, and gains one each {@code interval}. */
  public Ration(int burst, Duration interval, long nowNanos) {
    this.nanosPerToken = interval.toNanos();
    this.burstNanos = burst * nanosPerToken;
    this.fullAtNanos = nowNanos;
  }

  /** Returns whether it has a token. */
  public boolean hasToken(long nowNanos) {
    return debtNanos(nowNanos) + nanosPerToken <= burstNanos;
  }

  /** Takes a token, and returns false if there was none. */
  public boolean take(long nowNanos) {
    boolean had = hasToken(nowNanos);
    if (had) {
      fullAtNanos += nanosPerToken;
    }
    return had;
  }

  /** A clock that is set back leaves it empty at worst. */
  private long debtNanos(long nowNanos) {
    long debtNanos = Math.max(0, Math.min(burstNanos, fullAtNanos - nowNanos));
    fullAtNanos = nowNanos + debtNanos;
    return debtNanos;
  }
}
