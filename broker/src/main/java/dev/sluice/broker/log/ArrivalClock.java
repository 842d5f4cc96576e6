package dev.sluice.broker.log;

import dev.sluice.broker.edge.Loop;

/**
 * The wall clock, made to never run backward. While the system's clock is behind an arrival already
 * given out, time runs on from that arrival at the pace of the monotonic clock. Used on the loop.
 */
final class ArrivalClock {
  private final Loop loop;
  private long latestNanos;
  private long latestTick;

  ArrivalClock(Loop loop, long lastStoredNanos) {
    this.loop = loop;
    this.latestNanos = Math.max(lastStoredNanos, loop.wallNanos());
    this.latestTick = loop.nanos();
  }

  long nowNanos() {
    // The wall clock is read first, so that a pause between the two cannot push arrivals ahead.
    long wall = loop.wallNanos();
    long tick = loop.nanos();
    latestNanos = Math.max(wall, latestNanos + (tick - latestTick));
    latestTick = tick;
    return latestNanos;
  }
}
