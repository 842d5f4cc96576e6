package dev.sluice.predicate.geo;

/** A closed rectangle of longitudes and latitudes. It never wraps: west is at most east. */
public record Bounds(double west, double east, double south, double north) {
  /** Returns whether the position lies in the rectangle or on its edge. */
  public boolean contains(double lon, double lat) {
    return lon >= west && lon <= east && lat >= south && lat <= north;
  }

  Bounds union(Bounds other) {
    return new Bounds(
        Math.min(west, other.west),
        Math.max(east, other.east),
        Math.min(south, other.south),
        Math.max(north, other.north));
  }

  double area() {
    return (east - west) * (north - south);
  }
}
