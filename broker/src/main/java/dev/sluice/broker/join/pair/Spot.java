package dev.sluice.broker.join.pair;

/**
 * A place in the order of a round's pairs.
 *
 * @param driver the position of the next driving reading
 * @param bucket if the spot is inside that reading's pairs, its next partner's bucket
 * @param partner that partner's position, or else -1
 */
public record Spot(long driver, long bucket, long partner) {
  /** Returns the spot before all of a driving reading's pairs. */
  public static Spot before(long driver) {
    return new Spot(driver, 0, -1);
  }

  /** Returns whether some of the driving reading's pairs lie behind it. */
  public boolean isInside() {
    return partner >= 0;
  }
}
