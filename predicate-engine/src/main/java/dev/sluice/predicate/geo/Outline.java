package dev.sluice.predicate.geo;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.algorithm.PointLocation;
import org.locationtech.jts.algorithm.locate.IndexedPointInAreaLocator;
import org.locationtech.jts.algorithm.locate.PointOnGeometryLocator;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Location;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.index.hprtree.HPRtree;
import org.locationtech.jts.operation.valid.IsSimpleOp;

/**
 * The union of some polygons, edges included. Immutable, and safe to share between threads.
 *
 * <p>Within a polygon, a position is inside if a ray from it crosses the rings an odd number of
 * times. That gives holes their usual meaning and, unlike an overlay, needs no valid geometry,
 * which real outlines often lack. JTS indexes the polygons and each one's edges, so a test costs
 * O(log n) plus the edges at that latitude.
 */
public final class Outline {
  private static final int MAX_ENVELOPES = 4;
  private static final int MAX_SCANNED_PARTS = 4;
  private static final int MAX_SCANNED_POINTS = 16;
  private static final Bounds GLOBE = new Bounds(-180, 180, -90, 90);

  private final List<Polygon> polygons;
  private final List<Part> parts = new ArrayList<>();
  private final @Nullable HPRtree partIndex;
  private final List<Bounds> envelopes;
  private final List<String> notices = new ArrayList<>();
  private boolean crosses;

  // Written on first use, since only a link or a comparison needs it. A race is harmless.
  private @Nullable String wkt;

  private record Part(Bounds bounds, PointOnGeometryLocator locator) {
    boolean contains(Coordinate point) {
      return bounds.contains(point.x, point.y) && locator.locate(point) != Location.EXTERIOR;
    }
  }

  private Outline(List<Polygon> polygons) {
    this.polygons = polygons;
    boolean degrees = true;
    for (Polygon polygon : polygons) {
      degrees &= Rings.fitsGlobe(polygon, 360);
    }
    if (!degrees) {
      notice(
          "the outline reaches past the poles or round the globe, so it is taken as a shape on a"
              + " plane; if it is a place on Earth, give each longitude before its latitude");
    }
    List<Bounds> extents = new ArrayList<>();
    for (Polygon polygon : polygons) {
      List<LinearRing> rings = Rings.of(polygon);
      if (degrees && Rings.fitsGlobe(polygon, 180) && Rings.anyJumps(rings)) {
        addAcrossAntimeridian(rings, extents);
      } else {
        noticeCrossings(rings);
        add(rings, null, extents);
        if (degrees) {
          addTurned(rings, 1, extents);
          addTurned(rings, -1, extents);
        }
      }
    }
    partIndex = parts.size() > MAX_SCANNED_PARTS ? index(parts) : null;
    envelopes = fewEnvelopes(extents);
  }

  /**
   * Reads WKT, or a GeoJSON geometry, feature or feature collection.
   *
   * @throws OutlineException if the text is neither, or holds anything but polygons
   */
  public static Outline parse(String text) {
    List<Polygon> polygons = text.strip().startsWith("{") ? GeoJson.read(text) : Wkt.read(text);
    if (polygons.isEmpty()) {
      throw new OutlineException("it holds no polygon", 0);
    }
    try {
      return new Outline(polygons);
    } catch (IllegalArgumentException e) {
      throw new OutlineException(String.valueOf(e.getMessage()), 0);
    }
  }

  private void addAcrossAntimeridian(List<LinearRing> rings, List<Bounds> extents) {
    notice(
        "an edge of the outline spans more than 180 degrees, so it is taken the short way, across"
            + " the antimeridian; to go the long way, add a point in its middle");
    List<LinearRing> flat = new ArrayList<>();
    for (LinearRing ring : rings) {
      flat.addAll(Rings.jumps(ring) ? Rings.unwrap(ring) : List.of(ring));
    }
    noticeCrossings(flat);
    add(flat, GLOBE, extents);
  }

  /** Adds what shows on the map of a polygon that reaches the antimeridian, a turn further on. */
  private void addTurned(List<LinearRing> rings, int turns, List<Bounds> extents) {
    boolean reaches = false;
    for (LinearRing ring : rings) {
      Envelope box = ring.getEnvelopeInternal();
      reaches |= turns > 0 ? box.getMinX() <= -180 : box.getMaxX() >= 180;
    }
    if (reaches) {
      add(rings.stream().map(ring -> Rings.turned(ring, turns)).toList(), GLOBE, extents);
    }
  }

  private void add(List<LinearRing> rings, @Nullable Bounds clip, List<Bounds> extents) {
    Bounds all = null;
    for (LinearRing ring : rings) {
      Envelope box = ring.getEnvelopeInternal();
      if (clip != null) {
        box = box.intersection(envelope(clip));
      }
      if (!box.isNull()) {
        Bounds extent = new Bounds(box.getMinX(), box.getMaxX(), box.getMinY(), box.getMaxY());
        extents.add(extent);
        all = all == null ? extent : all.union(extent);
      }
    }
    if (all != null) {
      parts.add(new Part(all, locator(rings)));
    }
  }

  private static PointOnGeometryLocator locator(List<LinearRing> rings) {
    Coordinate[] points = rings.get(0).getCoordinates();
    return rings.size() == 1 && points.length <= MAX_SCANNED_POINTS
        ? point -> PointLocation.locateInRing(point, points)
        : new IndexedPointInAreaLocator(Rings.polygon(rings));
  }

  private static HPRtree index(List<Part> parts) {
    HPRtree index = new HPRtree();
    parts.forEach(part -> index.insert(envelope(part.bounds), part));
    index.build();
    return index;
  }

  private static Envelope envelope(Bounds bounds) {
    return new Envelope(bounds.west(), bounds.east(), bounds.south(), bounds.north());
  }

  private void noticeCrossings(List<LinearRing> rings) {
    for (int i = 0; i < rings.size() && !crosses; i++) {
      Coordinate at =
          Rings.isConvex(rings.get(i)) ? null : IsSimpleOp.getNonSimpleLocation(rings.get(i));
      if (at != null) {
        crosses = true;
        notice(
            "the outline crosses or touches itself at ("
                + Wkt.position(at)
                + "); it is taken by the even-odd rule");
      }
    }
  }

  private void notice(String notice) {
    if (!notices.contains(notice)) {
      notices.add(notice);
    }
  }

  /**
   * Takes rectangles from the largest down, and past the limit joins the pair that wastes least.
   */
  private static List<Bounds> fewEnvelopes(List<Bounds> extents) {
    extents.sort(Comparator.comparingDouble(Bounds::area).reversed());
    List<Bounds> kept = new ArrayList<>();
    for (Bounds extent : extents) {
      kept.add(extent);
      while (kept.size() > 1 && joinCheapest(kept)) {
        // A joined rectangle may now swallow another.
      }
    }
    return List.copyOf(kept);
  }

  private static boolean joinCheapest(List<Bounds> kept) {
    int first = 0;
    int second = 1;
    double least = Double.POSITIVE_INFINITY;
    for (int i = 0; i < kept.size(); i++) {
      for (int j = i + 1; j < kept.size(); j++) {
        double waste =
            kept.get(i).union(kept.get(j)).area() - kept.get(i).area() - kept.get(j).area();
        if (waste < least) {
          least = waste;
          first = i;
          second = j;
        }
      }
    }
    if (least > 0 && kept.size() <= MAX_ENVELOPES) {
      return false;
    }
    kept.set(first, kept.get(first).union(kept.remove(second)));
    return true;
  }

  /** Returns whether the position lies inside the outline or on its edge. */
  public boolean contains(double lon, double lat) {
    for (int i = 0; i < envelopes.size(); i++) {
      if (envelopes.get(i).contains(lon, lat)) {
        return locate(new Coordinate(lon, lat));
      }
    }
    return false;
  }

  private boolean locate(Coordinate point) {
    List<?> near = partIndex == null ? parts : partIndex.query(new Envelope(point));
    for (int i = 0; i < near.size(); i++) {
      if (((Part) near.get(i)).contains(point)) {
        return true;
      }
    }
    return false;
  }

  /** Returns at most four rectangles that together hold the outline. */
  public List<Bounds> envelopes() {
    return envelopes;
  }

  /** Returns what its author should know about how the outline was read. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  /** Returns compact WKT that reads back as an equal outline. */
  public String wkt() {
    String known = wkt;
    if (known == null) {
      known = Wkt.write(polygons);
      wkt = known;
    }
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Outline outline
        && hashCode() == outline.hashCode()
        && wkt().equals(outline.wkt());
  }

  @Override
  public int hashCode() {
    return wkt().hashCode();
  }
}
