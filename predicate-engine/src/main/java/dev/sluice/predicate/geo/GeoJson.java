package dev.sluice.predicate.geo;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Polygon;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;

/** Reads the polygons of a GeoJSON object (RFC 7946), whose members may come in any order. */
final class GeoJson {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(64).build())
          .build();
  private static final Set<String> CONTAINERS =
      Set.of("Feature", "FeatureCollection", "GeometryCollection");
  private static final Set<String> WITHOUT_AREA =
      Set.of("Point", "MultiPoint", "LineString", "MultiLineString");

  private final String text;
  private final JsonParser json;
  private final int base;
  private final List<Polygon> polygons;

  private GeoJson(String text, JsonParser json, int base, List<Polygon> polygons) {
    this.text = text;
    this.json = json;
    this.base = base;
    this.polygons = polygons;
  }

  static List<Polygon> read(String text) {
    List<Polygon> polygons = new ArrayList<>();
    try (JsonParser json = JSON.createParser(ObjectReadContext.empty(), text)) {
      GeoJson reader = new GeoJson(text, json, 0, polygons);
      json.nextToken();
      reader.object();
      if (json.nextToken() != null) {
        throw reader.fault("text follows the end of the shape");
      }
    } catch (JacksonException e) {
      TokenStreamLocation at = e.getLocation();
      throw new OutlineException("it is not well-formed JSON", at == null ? 0 : at.getCharOffset());
    }
    return polygons;
  }

  private void object() {
    int start = offset();
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw fault("expected a GeoJSON object");
    }
    String type = "";
    int from = -1;
    int to = -1;
    while (json.nextToken() == JsonToken.PROPERTY_NAME) {
      String member = json.currentName();
      JsonToken value = json.nextToken();
      switch (member) {
        case "type" -> type = json.getString();
        case "geometry" -> {
          if (value != JsonToken.VALUE_NULL) {
            object();
          }
        }
        case "features", "geometries" -> each("a list of objects", this::object);
        case "coordinates" -> {
          from = offset();
          json.skipChildren();
          to = offset() + 1;
        }
        default -> {}
      }
      json.skipChildren();
    }
    if (type.equals("Polygon") || type.equals("MultiPolygon")) {
      if (from < 0 || text.charAt(from) != '[') {
        throw new OutlineException("a " + type + " needs a list of \"coordinates\"", start);
      }
      coordinates(type, from, to);
    } else if (WITHOUT_AREA.contains(type)) {
      throw new OutlineException(Wkt.noArea(type), start);
    } else if (!CONTAINERS.contains(type)) {
      throw new OutlineException(
          "expected a \"type\" such as \"Polygon\", \"MultiPolygon\" or \"Feature\"", start);
    }
  }

  /** Reads the coordinates apart, since the type that gives their depth may follow them. */
  private void coordinates(String type, int from, int to) {
    try (JsonParser part = JSON.createParser(ObjectReadContext.empty(), text.substring(from, to))) {
      GeoJson reader = new GeoJson(text, part, from, polygons);
      part.nextToken();
      if (type.equals("Polygon")) {
        reader.polygon();
      } else {
        reader.each("a list of polygons", reader::polygon);
      }
    }
  }

  private void polygon() {
    List<LinearRing> rings = list("a list of rings", this::ring);
    if (!rings.isEmpty()) {
      polygons.add(Rings.polygon(rings));
    }
  }

  private LinearRing ring() {
    List<Coordinate> points = list("a ring, as a list of positions", this::position);
    if (points.size() < 4 || !points.get(0).equals2D(points.get(points.size() - 1))) {
      throw fault(Wkt.OPEN_RING);
    }
    return Rings.FACTORY.createLinearRing(points.toArray(new Coordinate[0]));
  }

  private Coordinate position() {
    List<Double> numbers = list("a position, as [longitude, latitude]", this::number);
    if (numbers.size() < 2) {
      throw fault("a position needs a longitude and a latitude");
    }
    return new Coordinate(numbers.get(0), numbers.get(1));
  }

  private double number() {
    if (!json.currentToken().isNumeric() || !Double.isFinite(json.getDoubleValue())) {
      throw fault("expected a number");
    }
    return json.getDoubleValue();
  }

  private <T> List<T> list(String what, Supplier<T> element) {
    List<T> elements = new ArrayList<>();
    each(what, () -> elements.add(element.get()));
    return elements;
  }

  private void each(String what, Runnable element) {
    if (json.currentToken() != JsonToken.START_ARRAY) {
      throw fault("expected " + what);
    }
    while (json.nextToken() != JsonToken.END_ARRAY) {
      element.run();
    }
  }

  private int offset() {
    return base + (int) json.currentTokenLocation().getCharOffset();
  }

  private OutlineException fault(String reason) {
    return new OutlineException(reason, offset());
  }
}
