package dev.sluice.broker.join.spill;

import dev.sluice.broker.operator.Scratch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that a broker's joins share. Past the budget, whatever is growing moves to disk, so a
 * large join slows itself and leaves small ones as they were. Safe on any thread.
 */
public final class Memory {
  /** A holder of less than this share of the budget would gain little by spilling. */
  private static final int SMALL_HOLDERS = 128;

  private final long budgetBytes;
  private final Scratch scratch;
  private final AtomicLong usedBytes = new AtomicLong();
  private final AtomicLong spills = new AtomicLong();

  /** Makes a budget of which nothing is used. */
  public Memory(long budgetBytes, Scratch scratch) {
    this.budgetBytes = budgetBytes;
    this.scratch = scratch;
  }

  public long usedBytes() {
    return usedBytes.get();
  }

  /** Returns how often something has moved to disk. */
  public long spills() {
    return spills.get();
  }

  void charge(long bytes) {
    usedBytes.addAndGet(bytes);
  }

  /** Returns whether a holder of so many bytes must give some up. At twice the budget, any must. */
  boolean isShort(long heldBytes) {
    long used = usedBytes.get();
    return used > budgetBytes
        && (heldBytes > budgetBytes / SMALL_HOLDERS || used > 2 * budgetBytes);
  }

  void onSpilled(long bytes) {
    charge(-bytes);
    spills.incrementAndGet();
  }

  Scratch.Space newSpace() {
    return scratch.newSpace();
  }
}
