package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;

/** A contender that keeps its readings, and can be asked about them later. */
public interface Archive extends Contender {
  /** Opens a connection, enters the stored readings that pass a filter, and then returns. */
  void replay(Filter filter, Ledger ledger) throws Exception;
}
