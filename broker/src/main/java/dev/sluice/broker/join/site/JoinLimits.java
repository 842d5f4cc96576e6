package dev.sluice.broker.join.site;

import dev.sluice.broker.edge.Limits;

/**
 * The sizes of a join's units of work, in proportion to the broker's other ceilings.
 *
 * @param stepRows the readings that one survey describes, and one vector stands for; past it there
 *     is another
 * @param pageBytes about what one page of readings takes on a link
 * @param pageWeight what a page of readings or of pairs takes in memory; past it the page ends
 * @param sessions sessions at one broker; past it a join is refused
 */
public record JoinLimits(int stepRows, long pageBytes, long pageWeight, int sessions) {
  private static final int MAX_STEP_ROWS = 1 << 17;
  private static final int QUERIES_PER_SESSION = 16;

  /** Returns those of a broker. */
  public static JoinLimits of(Limits limits) {
    return new JoinLimits(
        (int) Math.min(MAX_STEP_ROWS, 8 * limits.nearReadings()),
        limits.windowBytes() / 32,
        limits.windowBytes() / 4,
        Math.max(2, limits.queries() / QUERIES_PER_SESSION));
  }
}
