package dev.sluice.benchmarks;

/** A bound that a figure, or its ratio to a peer's, must keep. */
public record Target(double bound, boolean isFloor) {
  /** More is better, and this much is enough. */
  public static Target atLeast(double bound) {
    return new Target(bound, true);
  }

  /** Less is better, and this much is allowed. */
  public static Target atMost(double bound) {
    return new Target(bound, false);
  }

  boolean isMetBy(double value) {
    return isFloor ? value >= bound : value <= bound;
  }

  /** Returns how many times better than the bound a value is. None at all is infinitely few. */
  double margin(double value) {
    if (value == bound) {
      return 1;
    }
    return isFloor ? value / bound : bound / Math.max(0, value);
  }

  @Override
  public String toString() {
    return (isFloor ? ">= " : "<= ") + Figure.format(bound);
  }
}
