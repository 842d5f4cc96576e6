package dev.sluice.predicate.scalar;

/** The three values of SQL's logic. */
public enum Truth {
  TRUE,
  FALSE,
  UNKNOWN;

  /** Returns TRUE or FALSE. */
  public static Truth of(boolean holds) {
    return holds ? TRUE : FALSE;
  }

  /** Returns SQL's NOT of this. */
  public Truth not() {
    return this == UNKNOWN ? UNKNOWN : of(this == FALSE);
  }

  /** Returns SQL's AND of the two. */
  public Truth and(Truth other) {
    return this == FALSE || other == TRUE ? this : other;
  }

  /** Returns SQL's OR of the two. */
  public Truth or(Truth other) {
    return this == TRUE || other == FALSE ? this : other;
  }
}
