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

  @Override
  public String toString() {
    return (isFloor ? ">= " : "<= ") + Figure.format(bound);
  }
}
