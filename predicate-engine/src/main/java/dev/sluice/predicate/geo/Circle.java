package dev.sluice.predicate.geo;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The positions within some metres of a centre, along the surface of a sphere of the Earth's mean
 * radius. That is within 0.6% of the distance on the ellipsoid, and needs no special case at the
 * antimeridian or the poles. Immutable.
 */
public final class Circle {
  private static final double EARTH_RADIUS_METRES = 6_371_008.8;

  /** More than rounding can move a bound: about 10 cm. */
  private static final double SLACK_DEGREES = 1e-6;

  /** More than rounding can move three distances, even between opposite points. */
  private static final double SLACK_METRES = 1;

  private final double lon;
  private final double lat;
  private final double metres;
  private final double reachLat;
  private final double reachLon;

  /**
   * Makes a circle.
   *
   * @throws IllegalArgumentException if the centre is no position, or the radius is negative
   */
  public Circle(double lon, double lat, double metres) {
    if (!isPosition(lon, lat)) {
      throw new IllegalArgumentException(
          "the centre must be a longitude from -180 to 180, then a latitude from -90 to 90");
    } else if (!(metres >= 0)) {
      throw new IllegalArgumentException("the distance in metres cannot be negative");
    }
    this.lon = lon;
    this.lat = lat;
    this.metres = metres;
    reachLat = Math.toDegrees(metres / EARTH_RADIUS_METRES) + SLACK_DEGREES;
    if (Math.abs(lat) + reachLat >= 90) {
      reachLon = 180;
    } else {
      // Where a meridian just touches the circle.
      double sine = StrictMath.sin(Math.toRadians(reachLat)) / StrictMath.cos(Math.toRadians(lat));
      reachLon = Math.toDegrees(StrictMath.asin(Math.min(1, sine))) + SLACK_DEGREES;
    }
  }

  /** Returns whether these are a longitude and a latitude. */
  public static boolean isPosition(double lon, double lat) {
    return Math.abs(lon) <= 180 && Math.abs(lat) <= 90;
  }

  /** Returns the great-circle distance, by the haversine, which is precise over short ones. */
  public static double metresBetween(double lon1, double lat1, double lon2, double lat2) {
    double up = StrictMath.sin(Math.toRadians(Math.abs(lat1 - lat2) / 2));
    double across = StrictMath.sin(Math.toRadians(degreesApart(lon1, lon2) / 2));
    double haversine = up * up + cosine(lat1) * cosine(lat2) * (across * across);
    return 2 * EARTH_RADIUS_METRES * StrictMath.asin(Math.sqrt(Math.min(1, haversine)));
  }

  /** Is exactly 0 at a pole, where all longitudes are one place. */
  private static double cosine(double lat) {
    return StrictMath.sin(Math.toRadians(90 - Math.abs(lat)));
  }

  private static double degreesApart(double lon1, double lon2) {
    double apart = Math.abs(lon1 - lon2);
    return Math.min(apart, 360 - apart);
  }

  /** Returns the centre's longitude. */
  public double lon() {
    return lon;
  }

  /** Returns the centre's latitude. */
  public double lat() {
    return lat;
  }

  /** Returns the radius. */
  public double metres() {
    return metres;
  }

  /** Returns whether a {@linkplain #isPosition position} lies in the circle or on its edge. */
  public boolean contains(double pointLon, double pointLat) {
    return Math.abs(pointLat - lat) <= reachLat
        && degreesApart(pointLon, lon) <= reachLon
        && metresBetween(pointLon, pointLat, lon, lat) <= metres;
  }

  /** Returns whether another circle lies inside this one, with a margin that covers rounding. */
  public boolean encloses(Circle other) {
    return metresBetween(lon, lat, other.lon, other.lat) + other.metres + SLACK_METRES <= metres;
  }

  /** Returns a rectangle that holds the circle, or two where it lies across the antimeridian. */
  public List<Bounds> envelopes() {
    double south = Math.max(-90, lat - reachLat);
    double north = Math.min(90, lat + reachLat);
    double west = lon - reachLon;
    double east = lon + reachLon;
    if (reachLon >= 180) {
      return List.of(new Bounds(-180, 180, south, north));
    } else if (west > -180 && east < 180) {
      return List.of(new Bounds(west, east, south, north));
    }
    return List.of(
        new Bounds(-180, east >= 180 ? east - 360 : east, south, north),
        new Bounds(west <= -180 ? west + 360 : west, 180, south, north));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Circle circle
        && Double.compare(lon, circle.lon) == 0
        && Double.compare(lat, circle.lat) == 0
        && Double.compare(metres, circle.metres) == 0;
  }

  @Override
  public int hashCode() {
    return (Double.hashCode(lon) * 31 + Double.hashCode(lat)) * 31 + Double.hashCode(metres);
  }
}
