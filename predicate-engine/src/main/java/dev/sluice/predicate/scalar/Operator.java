package dev.sluice.predicate.scalar;

import dev.sluice.readings.Kind;

/**
 * The arithmetic operators. Two integers give an integer whenever that is the exact result, and
 * otherwise a double: so overflow never wraps, and division keeps fractions.
 */
public enum Operator {
  ADD("+"),
  SUBTRACT("-"),
  MULTIPLY("*"),
  DIVIDE("/"),
  REMAINDER("%");

  private final String symbol;

  Operator(String symbol) {
    this.symbol = symbol;
  }

  /** Returns the operator as SQL spells it. */
  public String symbol() {
    return symbol;
  }

  /** Returns whether this binds as tightly as multiplication. */
  public boolean isProduct() {
    return this != ADD && this != SUBTRACT;
  }

  /** Computes a result, which is null unless both are numbers. {@code out} may be either. */
  public void apply(Cell a, Cell b, Cell out) {
    if (a.kind() == Kind.INTEGER && b.kind() == Kind.INTEGER) {
      onIntegers(a.word(), b.word(), out);
    } else if (a.isNumber() && b.isNumber()) {
      out.setDouble(onDoubles(a.number(), b.number()));
    } else {
      out.setNull();
    }
  }

  /** Computes on doubles. A result that is not finite stands for null. */
  public double onDoubles(double a, double b) {
    return switch (this) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
      case REMAINDER -> a % b;
    };
  }

  /** Computes on integers. */
  public void onIntegers(long a, long b, Cell out) {
    long wrapped =
        switch (this) {
          case ADD -> a + b;
          case SUBTRACT -> a - b;
          case MULTIPLY -> a * b;
          case DIVIDE -> b == 0 ? 0 : a / b;
          case REMAINDER -> b == 0 ? 0 : a % b;
        };
    boolean exact =
        switch (this) {
          case ADD -> ((a ^ wrapped) & (b ^ wrapped)) >= 0;
          case SUBTRACT -> ((a ^ b) & (a ^ wrapped)) >= 0;
          case MULTIPLY -> Math.multiplyHigh(a, b) == wrapped >> 63;
          case DIVIDE -> b != 0 && wrapped * b == a && !(a == Long.MIN_VALUE && b == -1);
          case REMAINDER -> b != 0;
        };
    if (exact) {
      out.setLong(wrapped);
    } else {
      out.setDouble(onDoubles((double) a, (double) b));
    }
  }
}
