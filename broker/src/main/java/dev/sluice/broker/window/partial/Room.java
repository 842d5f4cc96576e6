package dev.sluice.broker.window.partial;

import dev.sluice.broker.operator.Scratch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The memory that all of a broker's tables share, and the disk behind it. Safe on any thread. */
public final class Room {
  final Scratch scratch;

  private final long limitBytes;
  private final AtomicLong usedBytes = new AtomicLong();
  private final AtomicInteger tables = new AtomicInteger();
  private final AtomicLong spills = new AtomicLong();

  /** Makes room for about this many bytes of groups in memory. */
  public Room(long limitBytes, Scratch scratch) {
    this.limitBytes = limitBytes;
    this.scratch = scratch;
  }

  /** Notes that a table's memory has gone from one size to another. */
  void resize(long oldBytes, long newBytes) {
    usedBytes.addAndGet(newBytes - oldBytes);
    tables.addAndGet(Long.signum(newBytes) - Long.signum(oldBytes));
  }

  /** Returns whether a table of this size must go to disk. Small ones would free too little. */
  boolean evicts(long tableBytes) {
    boolean evicts = usedBytes.get() > limitBytes && 4 * tableBytes * tables.get() >= limitBytes;
    if (evicts) {
      spills.incrementAndGet();
    }
    return evicts;
  }

  public long usedBytes() {
    return usedBytes.get();
  }

  /** Returns how often a table has gone to disk. */
  public long spills() {
    return spills.get();
  }
}
