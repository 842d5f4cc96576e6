package dev.sluice.broker.join.gather;

/**
 * How many readings of each side have lately had a partner, for each reading on a round's smaller
 * side. By that measure, a round that meets only the start of the other side's burst agrees with
 * the round that meets the rest.
 */
final class Selectivity {
  /** Until measured, a join is taken to be one that vectors help. */
  private static final double PRIOR = 0.1;

  /** A round of this many readings a side counts for as much as all before it. */
  private static final double HALF_WEIGHT_ROWS = 64;

  private double driver = PRIOR;
  private double partner = PRIOR;
  private boolean measured;

  /** Takes a round's measure: its two stretches, and how many readings of each matched. */
  void add(Stretch driving, Stretch other, double driverMatched, double partnerMatched) {
    boolean isFirst = !measured;
    measured = true;
    double rows = basis(driving, other);
    double weight = isFirst ? 1 : rows / (rows + HALF_WEIGHT_ROWS);
    driver += weight * (driverMatched / rows - driver);
    partner += weight * (partnerMatched / rows - partner);
  }

  double driverMatched(Stretch driving, Stretch other) {
    return Math.min((double) driving.rows(), driver * basis(driving, other));
  }

  double partnerMatched(Stretch driving, Stretch other) {
    return Math.min((double) other.rows(), partner * basis(driving, other));
  }

  /** The prior is a share of the readings that drive. */
  private double basis(Stretch driving, Stretch other) {
    return (double) Math.max(1, measured ? Math.min(driving.rows(), other.rows()) : driving.rows());
  }
}
