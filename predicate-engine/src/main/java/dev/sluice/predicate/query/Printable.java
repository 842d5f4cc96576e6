package dev.sluice.predicate.query;

/**
 * Gives every {@link Expr} its SQL. The method lives apart because a default method on Expr would
 * make loading a literal initialise Expr, whose constants are literals: two threads could deadlock.
 */
public sealed interface Printable permits Expr {
  /** Returns canonical SQL. For a tree in the normal form, it parses back to an equal one. */
  default String sql() {
    return SqlWriter.write((Expr) this);
  }
}
