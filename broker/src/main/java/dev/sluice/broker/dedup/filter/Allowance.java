package dev.sluice.broker.dedup.filter;

import java.util.concurrent.atomic.AtomicLong;

/** Memory that many filters, on any threads, draw on as they grow. */
public final class Allowance {
  private final long limitBytes;
  private final AtomicLong takenBytes = new AtomicLong();

  /** Makes an allowance of which nothing is taken. */
  public Allowance(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Returns the bytes that are taken. */
  public long takenBytes() {
    return takenBytes.get();
  }

  /** Returns whether more than half is taken. */
  public boolean isScarce() {
    return takenBytes.get() > limitBytes / 2;
  }

  /** Takes bytes if so many are left, and returns whether it did. */
  boolean take(long bytes) {
    for (long taken = takenBytes.get(); bytes <= limitBytes - taken; taken = takenBytes.get()) {
      if (takenBytes.compareAndSet(taken, taken + bytes)) {
        return true;
      }
    }
    return false;
  }

  void giveBack(long bytes) {
    takenBytes.addAndGet(-bytes);
  }
}
