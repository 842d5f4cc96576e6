package dev.sluice.broker.join.pair;

import java.util.concurrent.atomic.LongAdder;

/** Counts the readings that have come for a join. Safe on any thread. */
public final class Tally {
  final LongAdder readings = new LongAdder();
  final LongAdder unpaired = new LongAdder();

  /** Makes one that has counted nothing. */
  public Tally() {}

  /** Returns how many have come. */
  public long readings() {
    return readings.sum();
  }

  /** Returns how many a vector let through that have so far met no equal key within the time. */
  public long falsePositives() {
    return unpaired.sum();
  }
}
