package dev.sluice.broker.log;

import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The wall clock, made to never run backward. While the system's clock is behind an arrival already
 * given out, time runs on from that arrival at the pace of the monotonic clock. Used on the loop.
 *
 * <p>It remembers when it was set forward, so that readings which came just before do not seem old.
 */
public final class ArrivalClock {
  private static final long SMALLEST_JUMP_NANOS = Duration.ofMillis(10).toNanos();
  private static final int MAX_JUMPS = 64;

  private record Jump(long fromNanos, long toNanos) {}

  private final Loop loop;
  private final Deque<Jump> latestJumps = new ArrayDeque<>();
  private long latestNanos;
  private long latestTick;

  ArrivalClock(Loop loop, long lastStoredNanos) {
    this.loop = loop;
    this.latestNanos = Math.max(lastStoredNanos, loop.wallNanos());
    this.latestTick = loop.nanos();
  }

  /** Returns nanoseconds since the epoch. */
  public long nowNanos() {
    // The wall clock is read first, so that a pause between the two cannot push arrivals ahead.
    return raiseTo(loop.wallNanos());
  }

  /** Sets the clock forward to a time that is known to have come, and returns what it shows. */
  public long raiseTo(long nanos) {
    long tick = loop.nanos();
    latestNanos += tick - latestTick;
    latestTick = tick;
    if (nanos > latestNanos + SMALLEST_JUMP_NANOS) {
      // Two jumps counted as one make some readings seem younger, which keeps and sends more.
      long from = latestJumps.size() < MAX_JUMPS ? latestNanos : latestJumps.pop().fromNanos;
      latestJumps.push(new Jump(from, nanos));
    }
    latestNanos = Math.max(latestNanos, nanos);
    return latestNanos;
  }

  /** Returns what the clock showed this long ago. */
  long nanosAgo(long ageNanos) {
    long then = nowNanos() - ageNanos;
    for (Jump jump : latestJumps) {
      long length = jump.toNanos - jump.fromNanos;
      then = then < jump.toNanos ? Math.max(then, Long.MIN_VALUE + length) - length : then;
    }
    return then;
  }
}
