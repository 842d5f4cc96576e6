package dev.sluice.predicate.query;

import java.util.List;

/** A clause that makes a query's rows depend on more than one reading. Immutable. */
public sealed interface Operation permits Windowing, Join, Dedup {
  /** Returns what it reads of the stream, beyond what the SELECT list and WHERE do. */
  List<Expr> reads();

  /**
   * Returns, as canonical SQL that starts with a space, all that follows the stream after FROM.
   *
   * @param where the WHERE clause, with a space before it; empty if the query has none
   */
  String clauses(String where);
}
