package dev.sluice.predicate.cover;

/**
 * What a {@link Cover} may spend. Running out costs bytes on the link, never a reading.
 *
 * @param boxes how many terms it may have; past that, the cheapest two are merged
 * @param bytes about how long its SQL may be; past that, the longest term loses detail
 * @param splits how many times exact matching may split one term; past that, the term is added
 */
public record Budget(int boxes, int bytes, int splits) {
  /** The most terms that any cover holds. */
  public static final int MAX_BOXES = 16_384;

  /** The most bytes that any cover takes. */
  public static final int MAX_BYTES = 4 << 20;

  /** The budget of {@link Cover#Cover()}. */
  public static final Budget DEFAULT = new Budget(1024, 1 << 20, 16);

  /** Sixteen readings for each box of the default budget. */
  private static final long READINGS_TO_GROW_BY = 16 << 10;

  /** Short of the limit, since a term may weigh more once the other end has parsed it. */
  private static final int MAX_PASS_BYTES = MAX_BYTES / 4 * 3;

  /** Checks each limit. */
  public Budget {
    require("boxes", boxes, 1, MAX_BOXES);
    require("bytes", bytes, 0, MAX_BYTES);
    require("splits", splits, 0, Integer.MAX_VALUE);
  }

  private static void require(String unit, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "a cover's budget is " + least + " to " + most + " " + unit + ", not " + value);
    }
  }

  /**
   * Returns this budget, enlarged for one pass over so many readings. A box costs a link about as
   * much as a reading does, so a long pass repays a finer cover, which never needs upkeep.
   */
  public Budget forPassOver(long readings) {
    long times = Math.min(MAX_BOXES / DEFAULT.boxes, readings / READINGS_TO_GROW_BY);
    return times <= 1
        ? this
        : new Budget(
            (int) Math.min(MAX_BOXES, times * boxes),
            (int) Math.min(MAX_PASS_BYTES, times * bytes),
            splits);
  }

  /** Returns this budget with another number of boxes. */
  public Budget withBoxes(int boxes) {
    return new Budget(boxes, bytes, splits);
  }
}
