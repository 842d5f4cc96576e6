package dev.sluice.predicate.index;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether and where a cell is cut, by a sample of its tiles.
 *
 * <p>Readings are taken to fall as the tiles' bounds do, since nothing else is known of a field's
 * range or skew. The best cut then spares the mean reading the most tiles. Copies cost memory, so a
 * cell that has no clean cut grows until it has one, or until it is too large to wait; then the
 * tiles that straddle the cut are set aside instead.
 */
final class Splitter {
  /** A cell of more than this many tiles is always cut, and so has room to grow. */
  static final int LARGE_CELL = Cell.MAX_SIZE * 7 / 8;

  /** Any other cell is left whole if no bin has more entries than this. */
  static final int SMALL_BIN = 112;

  /** A cell with a bin of more than this many entries is always cut too. */
  private static final int LARGE_BIN = Cell.MAX_BIN_SIZE * 7 / 8;

  /** A cut is judged by at most this many tiles. */
  private static final int SAMPLE = 256;

  /** The greatest share of a cell's tiles that a cut may copy. */
  private static final double MAX_COPIED = 0.25;

  /** The least share of its tiles that the cut of a cell that can wait must spare. */
  private static final double MIN_SPARED = 0.25;

  /** Tiles wider than this many times the cell that was cut are set aside there. */
  private static final double REACH = 2;

  private record Candidate(double at, double spared) {}

  private Splitter() {}

  /**
   * Returns the cut for a cell that is not too large, or null if it is better whole.
   *
   * @param fullestBin the most entries that one of its bins would have
   * @param groupSize how many tiles the group has, which says how deep its trees should be
   */
  static @Nullable Split choose(Extents[] extents, int fullestBin, Region region, int groupSize) {
    return fullestBin <= SMALL_BIN
        ? null
        : cut(extents, fullestBin <= LARGE_BIN, region, groupSize);
  }

  /** Returns the cut for a cell that cannot stay whole. */
  static Split must(Extents[] extents, Region region, int groupSize) {
    return Objects.requireNonNull(cut(extents, false, region, groupSize));
  }

  private static @Nullable Split cut(Extents[] all, boolean canWait, Region region, int groupSize) {
    Extents[] extents = Arrays.stream(all).map(e -> e.sample(SAMPLE)).toArray(Extents[]::new);
    Candidate best = null;
    int dimension = 0;
    double bestScore = 0;
    for (int d = 0; d < extents.length; d++) {
      Candidate candidate = sweep(extents[d]);
      // Cells shaped like their tiles copy the fewest of those still to come.
      double score = candidate.spared * (1 - extents[d].crowding() / 2);
      if (score > bestScore) {
        best = candidate;
        bestScore = score;
        dimension = d;
      }
    }
    if (best == null) {
      return canWait ? null : Split.BY_LOT;
    }
    Extents along = extents[dimension];
    if (canWait
        && (best.spared < MIN_SPARED * along.lows().length || copiesTooMany(along, best.at))) {
      return null;
    }
    double at = isTooDeep(region, groupSize) ? region.bisect(dimension, best.at) : best.at;
    double reach = Math.min(REACH * along.spread(), Double.MAX_VALUE);
    return new Split(dimension, at, copiesTooMany(along, at) ? 0 : reach);
  }

  private static boolean copiesTooMany(Extents along, double at) {
    return along.straddling(at) > MAX_COPIED * along.lows().length;
  }

  /**
   * Tiles that arrive in sorted order would grow a chain. Past twice the depth of a balanced tree,
   * cuts therefore bisect, which bounds the depth in any order and needs no rebuilding.
   */
  private static boolean isTooDeep(Region region, int groupSize) {
    return region.depth() > 2 * (Integer.SIZE - Integer.numberOfLeadingZeros(groupSize / 4));
  }

  /** Tries a cut at each place in the region where a tile starts or has just ended. */
  private static Candidate sweep(Extents extents) {
    int count = extents.lows().length;
    double[] starts = extents.lows().clone();
    double[] ends = new double[count];
    Arrays.setAll(ends, i -> Math.nextUp(extents.highs()[i]) + 0.0);
    Arrays.sort(starts);
    Arrays.sort(ends);
    int early = 0;
    int late = 0;
    for (int i = 0; i < count; i++) {
      early += starts[i] <= extents.start() ? 1 : 0;
      late += ends[i] >= extents.end() ? 1 : 0;
    }
    double bounds = 2 * count - early - late;
    double bestAt = 0;
    double mostSpared = 0;
    int started = early;
    int ended = 0;
    while (started < count || ended < count - late) {
      double at = started < count ? Math.min(starts[started], ends[ended]) : ends[ended];
      int passed = started - early + ended;
      int above = count - started;
      while (started < count && starts[started] == at) {
        started++;
      }
      while (ended < count && ends[ended] == at) {
        ended++;
      }
      // The bounds at the cut itself count half to each side.
      double shareBelow = (passed + (started - early + ended)) / (2 * bounds);
      double spared = shareBelow * above + (1 - shareBelow) * ended;
      if (spared > mostSpared) {
        mostSpared = spared;
        bestAt = at;
      }
    }
    return new Candidate(bestAt, mostSpared);
  }
}
