package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Side;

/**
 * A box in the coordinates of one {@link Space}. Its arrays follow the order of the box's sides.
 */
final class Footprint {
  final Box box;
  final Axis[] axes;

  /** For each side, its lowest and highest coordinate. */
  final int[] bounds;

  /** For each side, whether it is a set of single values. */
  final boolean[] discrete;

  /** For each side, the share of readings that it is estimated to hold. */
  final double[] shares;

  /** The bits of all the axes. */
  final long signature;

  /** The product of the shares. */
  final double volume;

  Footprint(Box box, Axis[] axes) {
    this.box = box;
    this.axes = axes;
    bounds = new int[2 * axes.length];
    discrete = new boolean[axes.length];
    shares = new double[axes.length];
    long bits = 0;
    double product = 1;
    for (int i = 0; i < axes.length; i++) {
      Side side = box.side(i);
      bounds[2 * i] = axes[i].coordinate(side.low());
      bounds[2 * i + 1] = axes[i].coordinate(side.high());
      discrete[i] = side.isDiscrete();
      shares[i] = axes[i].share(side, discrete[i], low(i), high(i));
      bits |= axes[i].bit();
      product *= shares[i];
    }
    signature = bits;
    volume = product;
  }

  int low(int side) {
    return bounds[2 * side];
  }

  int high(int side) {
    return bounds[2 * side + 1];
  }

  /** Returns the side that lies along an axis, or a negative number. */
  int sideAlong(Axis axis, int likely) {
    if (likely < axes.length && axes[likely] == axis) {
      return likely;
    }
    return (signature & axis.bit()) == 0 ? -1 : box.indexOf(axis.path());
  }
}
