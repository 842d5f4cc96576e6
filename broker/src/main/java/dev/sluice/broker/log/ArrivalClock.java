package dev.sluice.broker.log;

import dev.sluice.broker.edge.Loop;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The wall clock, made to never run backward. While the system's clock is behind an arrival already
 * given out, time runs on from that arrival at the pace of the monotonic clock. Used on the loop.
 *
 * <p>It remembers when it was set forward, so that readings which came just before do not seem old.
 * A start after a run that was behind counts as such a jump, since the time between is unknown.
 */
public final class ArrivalClock {
  /** How far two clocks may differ and both be taken for right. */
  public static final long TOLERANCE_NANOS = Duration.ofSeconds(10).toNanos();

  private static final long SMALLEST_JUMP_NANOS = Duration.ofMillis(100).toNanos();
  private static final int MAX_JUMPS = 64;

  private record Jump(long fromNanos, long toNanos) {}

  private final Loop loop;
  private final Consumer<byte[]> save;
  private final Deque<Jump> latestJumps = new ArrayDeque<>();
  private long latestNanos;
  private long latestTick;
  private boolean behind;

  /** Goes on from the last stored arrival, and from what was last handed to {@code save}. */
  ArrivalClock(Loop loop, long lastStoredNanos, byte @Nullable [] saved, Consumer<byte[]> save) {
    this.loop = loop;
    this.save = save;
    if (saved != null) {
      ByteBuffer in = ByteBuffer.wrap(saved);
      behind = in.get() != 0;
      while (in.hasRemaining()) {
        latestJumps.add(new Jump(in.getLong(), in.getLong()));
      }
    }
    boolean resumes = behind && lastStoredNanos != Long.MIN_VALUE;
    this.latestNanos = resumes ? lastStoredNanos : Math.max(lastStoredNanos, loop.wallNanos());
    this.latestTick = loop.nanos();
  }

  /** Returns nanoseconds since the epoch. */
  public long nowNanos() {
    return raiseTo(Long.MIN_VALUE);
  }

  /** Returns whether the system's clock is behind this one, and so cannot be trusted. */
  public boolean isBehind() {
    nowNanos();
    return behind;
  }

  /** Sets the clock forward to a time that is known to have come, and returns what it shows. */
  public long raiseTo(long nanos) {
    // The wall clock is read first, so that a pause between the two cannot push arrivals ahead.
    long wall = loop.wallNanos();
    long tick = loop.nanos();
    long steady = latestNanos + (tick - latestTick);
    latestTick = tick;
    latestNanos = Math.max(steady, Math.max(nanos, wall));
    boolean jumped = latestNanos - steady > SMALLEST_JUMP_NANOS;
    if (jumped) {
      // Two jumps counted as one make some readings seem younger, which keeps and sends more.
      long from = latestJumps.size() < MAX_JUMPS ? steady : latestJumps.pop().fromNanos;
      latestJumps.push(new Jump(from, latestNanos));
    }
    boolean wasBehind = behind;
    behind = latestNanos - wall > TOLERANCE_NANOS;
    if (jumped || behind != wasBehind) {
      ByteBuffer out = ByteBuffer.allocate(1 + 2 * Long.BYTES * latestJumps.size());
      out.put((byte) (behind ? 1 : 0));
      latestJumps.forEach(jump -> out.putLong(jump.fromNanos).putLong(jump.toNanos));
      save.accept(out.array());
    }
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
