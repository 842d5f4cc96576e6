package dev.sluice.predicate.geo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.predicate.eval.Answers;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeofenceTest {
  private static final String SQUARE = "[[[0,0],[1,0],[1,1,99],[0,1],[0,0]]]";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          POLYGON((0 0,10 0,10 10,0 10,0 0),(4 4,6 4,6 6,4 6,4 4)); 2 2,0 5,10 10,4 5; 5 5,11 5;
          MULTIPOLYGON(((0 0,4 0,4 4,0 4,0 0)),((2 2,6 2,6 6,2 6,2 2))); 3 3,1 1,5 5; 5 1;
          POLYGON((0 0,4 4,4 0,0 4,0 0)); 1 2,3 2,2 2; 2 1,2 3; even-odd
          POLYGON((179 -1,-179 -1,-179 1,179 1,179 -1)); 179.5 0,-179.5 0,180 0,-180 0,-179 1; 0 0,178 0; short way
          POLYGON((170 0,-170 0,-170 9,170 9,170 0),(-175 2,-172 2,-172 4,-175 2)); 175 3,-171 3; -173 2.5; short way
          POLYGON((170 0,180 0,-180 0,-170 0,-170 9,170 9,170 0)); 175 3,-175 3; 0 0,0 3; short way
          POLYGON((170 0,190 0,190 9,170 9,170 0)); 175 3,185 3,-175 3; -169 3,0 3;
          POLYGON((170 0,180 0,180 9,170 9,170 0)); 180 3,-180 3; -179.9 3;
          POLYGON((-180 -90,180 -90,180 90,-180 90,-180 -90)); 0 0,180 90,-179 -89; 0 91;
          POLYGON((-180 -80,0 -70,180 -80,180 -90,-180 -90,-180 -80)); 0 -75,179 -85,9 -90; 0 -60,179 -75;
          POLYGON((0 80,120 80,-120 80,0 80)); 0 85,180 85,-180 81,60 90,-60 80; 0 79,0 -85; short way
          POLYGON((0 -60,-120 -60,120 -60,0 -60),(0 -80,120 -80,-120 -80,0 -80)); 0 -70,180 -70; 0 -85,7 -90,0 0; short way
          POLYGON((0 0,500 0,500 300,0 300,0 0)); 400 200; -10 10; plane
          """)
  void outlinesHoldWhatTheirAuthorsMean(String wkt, String inside, String outside, String notice) {
    Outline outline = Outline.parse(wkt);
    for (String position : (inside + "," + outside).split(",", -1)) {
      String[] at = position.split(" ", -1);
      assertThat(outline.contains(Double.parseDouble(at[0]), Double.parseDouble(at[1])))
          .as(position)
          .isEqualTo(List.of(inside.split(",", -1)).contains(position));
    }
    List<String> notices =
        Query.parse("SELECT * FROM s WHERE ST_Contains('" + wkt + "', x, y)").notices();
    assertThat(notices).hasSize(notice == null ? 0 : 1).allMatch(text -> text.contains(notice));
  }

  @Test
  void aStarCrossesItselfThoughItAlwaysTurnsOneWay() {
    assertEquals(1, Outline.parse("POLYGON((0 10,6 -8,-9 3,9 3,-6 -8,0 10))").notices().size());
    assertEquals(0, Outline.parse("POLYGON((0 10,9 3,6 -8,-6 -8,-9 3,0 10))").notices().size());
  }

  @Test
  void everyFormOfOneShapeIsEqual() {
    String geometry = "{\"coordinates\":" + SQUARE + ",\"bbox\":[0,0,1,1],\"type\":\"Polygon\"}";
    String feature =
        "{\"type\":\"Feature\",\"properties\":{\"type\":\"x\"},\"geometry\":" + geometry + "}";
    String empty = "{\"type\":\"Feature\",\"geometry\":null}";
    assertThat(
            List.of(
                " polygon z ((0 0 1, 1.0 0 1, 1 1 1, 0 1 1, 0 0 1)) ",
                "GEOMETRYCOLLECTION(MULTIPOLYGON(((0 0,1 0,1 1,0 1,0 0))))",
                geometry,
                feature,
                "{\"type\":\"MultiPolygon\",\"coordinates\":[" + SQUARE + "]}",
                "{\"type\":\"FeatureCollection\",\"features\":[" + empty + "," + feature + "]}"))
        .map(Outline::parse)
        .containsOnly(Outline.parse("POLYGON((0 0,1 0,1 1,0 1,0 0))"));
  }

  @Test
  void tangledPartsAnywhereOnTheGlobeAgreeWithARayCast() {
    Random random = new Random(4);
    int hits = 0;
    for (int shape = 0; shape < 150; shape++) {
      double[][][] rings = new double[1 + random.nextInt(8)][][];
      StringJoiner wkt = new StringJoiner(",", "MULTIPOLYGON(", ")");
      for (int part = 0; part < rings.length; part++) {
        rings[part] = ring(random, shape == 0 ? 1500 : 3 + random.nextInt(9));
        StringJoiner points = new StringJoiner(",", "((", "))");
        for (double[] point : rings[part]) {
          points.add(Math.IEEEremainder(point[0], 360) + " " + point[1]);
        }
        wkt.add(points.toString());
      }
      Outline outline = Outline.parse(Outline.parse(wkt.toString()).wkt());
      assertThat(outline.envelopes()).hasSizeBetween(1, 4);
      for (int i = 0; i < 400; i++) {
        double lon = random.nextDouble(-180, 180);
        double lat = random.nextDouble(-90, 90);
        boolean inside = false;
        for (double[][] ring : rings) {
          inside |= oddCrossings(ring, lon, lat) || oddCrossings(ring, lon + 360, lat);
        }
        assertThat(outline.contains(lon, lat))
            .as("%s %s in shape %d", lon, lat, shape)
            .isEqualTo(inside);
        assertThat(!inside || covers(outline.envelopes(), lon, lat)).isTrue();
        hits += inside ? 1 : 0;
      }
    }
    assertThat(hits).isGreaterThan(1000);
  }

  private static double[][] ring(Random random, int points) {
    double west = random.nextDouble(-180, 180);
    double south = random.nextDouble(-90, 20);
    double[][] ring = new double[points + 1][];
    for (int i = 0; i < points; i++) {
      ring[i] = new double[] {west + random.nextDouble(120), south + random.nextDouble(70)};
    }
    ring[points] = ring[0];
    return ring;
  }

  private static boolean oddCrossings(double[][] ring, double x, double y) {
    boolean odd = false;
    for (int i = 1; i < ring.length; i++) {
      double[] a = ring[i - 1];
      double[] b = ring[i];
      odd ^= (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1]);
    }
    return odd;
  }

  private static boolean covers(List<Bounds> envelopes, double lon, double lat) {
    return envelopes.stream().anyMatch(bounds -> bounds.contains(lon, lat));
  }

  @Test
  void circlesAndTheirEnvelopesHoldEveryPositionThatIsNearEnough() {
    Random random = new Random(5);
    for (int i = 0; i < 20_000; i++) {
      double lon = i % 3 == 0 ? 180 - random.nextDouble(0.1) : random.nextDouble(-180, 180);
      double lat = i % 5 == 0 ? random.nextDouble(0.1) - 90 : random.nextDouble(-90, 90);
      double reach = Math.pow(10, random.nextDouble(-4, 2.5));
      double otherLon = Math.IEEEremainder(lon + reach * random.nextGaussian(), 360);
      double otherLat = Math.max(-90, Math.min(90, lat + reach * random.nextGaussian() / 4));

      double metres = Circle.metresBetween(lon, lat, otherLon, otherLat);
      Circle touching = new Circle(lon, lat, metres);

      assertThat(metres).isCloseTo(byChord(lon, lat, otherLon, otherLat), within(0.5));
      assertThat(touching.contains(otherLon, otherLat)).isTrue();
      assertThat(covers(touching.envelopes(), otherLon, otherLat)).isTrue();
      assertThat(new Circle(lon, lat, metres * 0.999).contains(otherLon, otherLat)).isFalse();
    }
  }

  private static double byChord(double lon1, double lat1, double lon2, double lat2) {
    double[] a = inSpace(Math.toRadians(lon1), Math.toRadians(lat1));
    double[] b = inSpace(Math.toRadians(lon2), Math.toRadians(lat2));
    double chord = Math.hypot(Math.hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
    return 2 * 6_371_008.8 * Math.asin(chord / 2);
  }

  private static double[] inSpace(double lon, double lat) {
    return new double[] {
      Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)
    };
  }

  @Test
  void aPositionThatIsMissingOrOffTheGlobeIsUnknown() {
    Batch batch =
        Batch.of(
            List.of(
                Reading.of("lon", -179.9, "lat", 0, "r", 20_000),
                Reading.of("lon", 0, "lat", 0, "r", 20_000),
                Reading.of("lon", 181, "lat", 91, "r", 20_000),
                Reading.of("lon", "n/a", "lat", 0, "r", 20_000)));
    for (String radius : List.of("20000", "r")) {
      String near = "ST_DWithin(lon, lat, 179.95, 0, " + radius + ")";
      assertThat(Answers.rows(Expr.parse(near), batch)).containsExactly(0);
      assertThat(Answers.rows(Expr.parse("NOT " + near), batch)).containsExactly(1);
    }
  }
}
