package dev.sluice.predicate.matching;

/** The ways to match a query with a stream's predicate. None ever says "implied" wrongly. */
public enum Algorithm {
  /** Quick check: each term of the query must lie in a single term. It never widens. */
  QC,
  /** Heuristics with simple relaxation: a term that lies in no single term is added as it is. */
  HSR,
  /**
   * Heuristics with complex relaxation: the term that must grow least is stretched to hold it. The
   * predicate gains no term, but takes in readings that nobody asked for.
   */
  HCR,
  /**
   * Exact matching: the predicate's terms are cut out of the query's until nothing is left, or
   * nothing more can be cut. A term of which something is left is added as it is.
   */
  EM
}
