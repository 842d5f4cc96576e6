package dev.sluice.predicate.query;

import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Order;
import dev.sluice.predicate.scalar.Truth;

/** The comparison operators. */
public enum Comparison {
  EQ("=", 0b010),
  NE("<>", 0b101),
  LT("<", 0b001),
  LE("<=", 0b011),
  GT(">", 0b100),
  GE(">=", 0b110);

  private final String symbol;

  // From the lowest bit: holds when less, when equal, when greater.
  private final int outcomes;

  Comparison(String symbol, int outcomes) {
    this.symbol = symbol;
    this.outcomes = outcomes;
  }

  /** Returns the operator as SQL spells it. */
  public String symbol() {
    return symbol;
  }

  /** Returns whether this holds of two values that a comparator put in this order. */
  public boolean holds(int order) {
    return (outcomes >> (Integer.signum(order) + 1) & 1) != 0;
  }

  /** Compares two values, which is unknown unless they are of like kinds. */
  public Truth test(Cell left, Cell right) {
    return Order.comparable(left, right)
        ? Truth.of(holds(Order.compare(left, right)))
        : Truth.UNKNOWN;
  }

  /** Returns the operator that is true where this is false; both are unknown alike. */
  public Comparison negated() {
    return switch (this) {
      case EQ -> NE;
      case NE -> EQ;
      case LT -> GE;
      case LE -> GT;
      case GT -> LE;
      case GE -> LT;
    };
  }

  /** Returns the operator that means the same once the two sides have changed places. */
  public Comparison mirrored() {
    return switch (this) {
      case EQ, NE -> this;
      case LT -> GT;
      case LE -> GE;
      case GT -> LT;
      case GE -> LE;
    };
  }
}
