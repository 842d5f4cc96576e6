package dev.sluice.predicate.geo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.locationtech.jts.algorithm.Orientation;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Polygon;

/** Lays rings of longitudes and latitudes on a plane, where JTS can test them. */
final class Rings {
  static final GeometryFactory FACTORY = new GeometryFactory();

  /** Past the pole, so that the edge which closes a polar ring meets no position. */
  private static final double PAST_POLE_DEGREES = 91;

  /** How far published outlines overshoot the map's edge by rounding. */
  private static final double SLOP_DEGREES = 1e-6;

  private Rings() {}

  static List<LinearRing> of(Polygon polygon) {
    List<LinearRing> rings = new ArrayList<>();
    rings.add(polygon.getExteriorRing());
    for (int i = 0; i < polygon.getNumInteriorRing(); i++) {
      rings.add(polygon.getInteriorRingN(i));
    }
    return rings;
  }

  static Polygon polygon(List<LinearRing> rings) {
    return FACTORY.createPolygon(
        rings.get(0), rings.subList(1, rings.size()).toArray(new LinearRing[0]));
  }

  /** Returns whether the polygon can be in degrees, with longitudes that run to a limit. */
  static boolean fitsGlobe(Polygon polygon, double maxLon) {
    for (Coordinate c : polygon.getCoordinates()) {
      if (!(Math.abs(c.x) <= maxLon + SLOP_DEGREES && Math.abs(c.y) <= 90 + SLOP_DEGREES)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether a ring turns the same way at every point, and goes round once. Such a ring
   * cannot cross itself, and this is far quicker to tell.
   */
  static boolean isConvex(LinearRing ring) {
    Coordinate[] points = ring.getCoordinates();
    int corners = points.length - 1;
    int turn = Orientation.index(points[corners - 1], points[0], points[1]);
    int lowest = 0;
    for (int i = 0; i < corners; i++) {
      Coordinate before = points[i == 0 ? corners - 1 : i - 1];
      if (turn == Orientation.COLLINEAR
          || Orientation.index(before, points[i], points[i + 1]) != turn) {
        return false;
      }
      lowest += points[i].compareTo(before) < 0 && points[i].compareTo(points[i + 1]) < 0 ? 1 : 0;
    }
    return lowest == 1;
  }

  static boolean anyJumps(List<LinearRing> rings) {
    for (LinearRing ring : rings) {
      if (jumps(ring)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns whether an edge spans more than half the world. An edge from -180 to 180 does not
   * count: it is the side of a world-wide rectangle, or the foot of Antarctica.
   */
  static boolean jumps(LinearRing ring) {
    Coordinate[] points = ring.getCoordinates();
    for (int i = 1; i < points.length; i++) {
      double span = Math.abs(points[i].x - points[i - 1].x);
      if (span > 180 && span < 360 - SLOP_DEGREES) {
        return true;
      }
    }
    return false;
  }

  /**
   * Redraws a ring that {@link #jumps} with every edge going the short way. The result is a copy
   * for each turn of the globe that shows on the map, or one long ring if it circles a pole.
   *
   * @throws IllegalArgumentException if it winds round the globe more than twice
   */
  static List<LinearRing> unwrap(LinearRing ring) {
    Coordinate[] points = ring.getCoordinates();
    int[] turns = new int[points.length];
    int least = 0;
    int most = 0;
    for (int i = 1; i < points.length; i++) {
      double step = points[i].x - points[i - 1].x;
      turns[i] = turns[i - 1] + (step < -180 ? 1 : step > 180 ? -1 : 0);
      least = Math.min(least, turns[i]);
      most = Math.max(most, turns[i]);
    }
    int winding = turns[points.length - 1];
    if (most - least > 2 || Math.abs(winding) > 1) {
      throw new IllegalArgumentException("a ring winds round the globe more than once");
    } else if (winding != 0) {
      return List.of(polar(points, turns, most - least + 1));
    }
    List<LinearRing> copies = new ArrayList<>();
    for (int shift = -most; shift <= -least; shift++) {
      copies.add(FACTORY.createLinearRing(turned(points, turns, shift)));
    }
    return copies;
  }

  /** Repeats the ring until both ends are off the map, and closes it round the nearer pole. */
  private static LinearRing polar(Coordinate[] points, int[] turns, int laps) {
    int winding = turns[points.length - 1];
    List<Coordinate> path = new ArrayList<>();
    for (int lap = -laps; lap <= laps; lap++) {
      path.addAll(Arrays.asList(turned(points, turns, lap * winding)));
    }
    double northness = 0;
    for (int i = 1; i < points.length; i++) {
      northness += (path.get(i).x - path.get(i - 1).x) * winding * (points[i].y + points[i - 1].y);
    }
    double pole = Math.copySign(PAST_POLE_DEGREES, northness);
    path.add(new Coordinate(path.get(path.size() - 1).x, pole));
    path.add(new Coordinate(path.get(0).x, pole));
    path.add(path.get(0));
    return FACTORY.createLinearRing(path.toArray(new Coordinate[0]));
  }

  /** Moves a ring east by whole turns of the globe. */
  static LinearRing turned(LinearRing ring, int shift) {
    Coordinate[] points = ring.getCoordinates();
    return FACTORY.createLinearRing(turned(points, new int[points.length], shift));
  }

  /** Adds the turns up first, so that a point which ends where it began is not rounded. */
  private static Coordinate[] turned(Coordinate[] points, int[] turns, int shift) {
    Coordinate[] moved = new Coordinate[points.length];
    Arrays.setAll(
        moved, i -> new Coordinate(points[i].x + 360.0 * (turns[i] + shift), points[i].y));
    return moved;
  }
}
