package dev.sluice.predicate.index;

import dev.sluice.predicate.index.Region.Turn;
import it.unimi.dsi.fastutil.HashCommon;

/**
 * How a node deals tiles to its children.
 *
 * @param dimension the one that is cut, or {@link #NO_DIMENSION} to deal by lot
 * @param at the least coordinate of the upper side
 * @param reach the greatest width at which a tile that straddles the cut is copied to both sides
 */
record Split(int dimension, double at, double reach) {
  static final int NO_DIMENSION = -1;

  /**
   * Divides tiles that all fill their region, which no plane can. It saves a reading nothing, as it
   * satisfies them all, but keeps each cell quick to change. Readings are always above it.
   */
  static final Split BY_LOT = new Split(NO_DIMENSION, -1, 0);

  /** Returns whether a tile goes to one child of the node that has this cut and region. */
  boolean sends(TileStore store, long tile, Region region, Turn turn) {
    if (dimension == NO_DIMENSION) {
      boolean drawn = HashCommon.murmurHash3(HashCommon.mix(tile) + region.depth()) < 0;
      return turn == (drawn && store.fills(tile, region) ? Turn.ASIDE : Turn.ABOVE);
    }
    double low = store.low(tile, dimension);
    double high = store.high(tile, dimension);
    boolean aside = low < at && high >= at && high - low > reach;
    return switch (turn) {
      case BELOW -> !aside && low < at;
      case ABOVE -> !aside && high >= at;
      case ASIDE -> aside;
    };
  }
}
