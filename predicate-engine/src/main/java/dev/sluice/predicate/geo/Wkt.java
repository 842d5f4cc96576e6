package dev.sluice.predicate.geo;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryCollection;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKTReader;
import tools.jackson.core.io.NumberOutput;

/** Polygons in well-known text. */
final class Wkt {
  static final String OPEN_RING =
      "a ring needs four points or more, the last the same as the first";

  private static final int MAX_NESTING = 16;
  private static final int MAX_REASON_CHARS = 80;

  private Wkt() {}

  static List<Polygon> read(String text) {
    Source source = new Source(text);
    Geometry geometry;
    try {
      geometry = new WKTReader(Rings.FACTORY).read(source);
    } catch (ParseException e) {
      String reason = String.valueOf(e.getMessage()).replaceFirst(" \\(line \\d+\\)$", "");
      throw new OutlineException(
          reason.contains("End-of-Stream")
              ? "it ends too soon"
              : reason.substring(0, 1).toLowerCase(Locale.ROOT)
                  + reason.substring(1, Math.min(reason.length(), MAX_REASON_CHARS)),
          source.tokenStart);
    } catch (OutlineException e) {
      throw e;
    } catch (IllegalArgumentException e) {
      throw new OutlineException(OPEN_RING, source.tokenStart);
    }
    if (!text.substring(source.offset).isBlank()) {
      throw new OutlineException("text follows the end of the shape", source.offset);
    }
    List<Polygon> polygons = new ArrayList<>();
    collect(geometry, polygons);
    return polygons;
  }

  private static void collect(Geometry geometry, List<Polygon> polygons) {
    if (geometry instanceof GeometryCollection) {
      for (int i = 0; i < geometry.getNumGeometries(); i++) {
        collect(geometry.getGeometryN(i), polygons);
      }
    } else if (!(geometry instanceof Polygon polygon)) {
      throw new OutlineException(noArea(geometry.getGeometryType()), 0);
    } else if (!polygon.isEmpty()) {
      for (LinearRing ring : Rings.of(polygon)) {
        if (ring.getNumPoints() < 4) {
          throw new OutlineException(OPEN_RING, 0);
        }
      }
      for (Coordinate point : polygon.getCoordinates()) {
        if (!point.isValid()) {
          throw new OutlineException("a coordinate is not a finite number", 0);
        }
      }
      polygons.add(polygon);
    }
  }

  static String noArea(String type) {
    return "a " + type + " has no area; give polygons, or use ST_DWithin for a circle";
  }

  /** Keeps every bit of each coordinate, which the writer of JTS does not. */
  static String write(List<Polygon> polygons) {
    StringJoiner all =
        polygons.size() == 1
            ? new StringJoiner(",", "POLYGON", "")
            : new StringJoiner(",", "MULTIPOLYGON(", ")");
    for (Polygon polygon : polygons) {
      StringJoiner rings = new StringJoiner(",", "(", ")");
      for (LinearRing ring : Rings.of(polygon)) {
        StringJoiner points = new StringJoiner(",", "(", ")");
        for (Coordinate point : ring.getCoordinates()) {
          points.add(position(point));
        }
        rings.add(points.toString());
      }
      all.add(rings.toString());
    }
    return all.toString();
  }

  static String position(Coordinate point) {
    return number(point.x) + " " + number(point.y);
  }

  private static String number(double value) {
    return value == (int) value
        ? Integer.toString((int) value)
        : NumberOutput.toString(value, true);
  }

  /** Follows how far JTS has read, which its errors do not say, and bounds its recursion. */
  private static final class Source extends StringReader {
    private final String text;
    private int offset;
    private int tokenStart;
    private int nesting;
    private boolean inWord;

    Source(String text) {
      super(text);
      this.text = text;
    }

    @Override
    public int read() {
      // Not the reader's own, which takes a lock for each character.
      int next = offset < text.length() ? text.charAt(offset) : -1;
      boolean word = next > ' ' && next != '(' && next != ')' && next != ',';
      // The character that ends a word is read before that word is judged.
      if (!inWord && (next > ' ' || next < 0)) {
        tokenStart = offset;
      }
      inWord = word;
      nesting += next == '(' ? 1 : next == ')' ? -1 : 0;
      if (nesting > MAX_NESTING) {
        throw new OutlineException("it nests deeper than " + MAX_NESTING + " levels", offset);
      }
      offset += next < 0 ? 0 : 1;
      return next;
    }
  }
}
