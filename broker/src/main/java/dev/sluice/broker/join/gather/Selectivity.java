package dev.sluice.broker.join.gather;

/**
 * How many readings of each side have lately had a partner, for each reading that drove a round.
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
    long driverRows = driving.rows();
    // A round that met only the first few readings of the other side says little of the rest.
    long evidenceRows = Math.min(driverRows, other.rows());
    double weight = measured ? evidenceRows / (evidenceRows + HALF_WEIGHT_ROWS) : 1;
    driver += weight * (driverMatched / driverRows - driver);
    partner += weight * (partnerMatched / driverRows - partner);
    measured = true;
  }

  double driverMatched(Stretch driving) {
    return Math.min(1, driver) * driving.rows();
  }

  double partnerMatched(Stretch driving, Stretch other) {
    return Math.min((double) other.rows(), partner * driving.rows());
  }
}
