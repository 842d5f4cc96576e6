package dev.sluice.broker.dedup.filter;

/** How near two times must be for one to repeat the other. Its sums stop at the ends of time. */
public record Span(long nanos) {
  /** Returns the earliest time that is within the span of this one. */
  public long before(long time) {
    return time < Long.MIN_VALUE + nanos ? Long.MIN_VALUE : time - nanos;
  }

  /** Returns the latest time that is within the span of this one. */
  public long after(long time) {
    return time > Long.MAX_VALUE - nanos ? Long.MAX_VALUE : time + nanos;
  }

  /** Returns whether two times are at most the span apart. */
  public boolean joins(long a, long b) {
    return before(a) <= b && b <= after(a);
  }
}
