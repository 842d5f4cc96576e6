package dev.sluice.benchmarks.filters;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Draws selective filters on a table, each with the rows that plain Java finds for it. */
final class Filters {
  /** The forms that a filter takes. */
  enum Shape {
    THRESHOLD("equality and threshold"),
    BOX("small boxes"),
    TEXT("text"),
    PREFIX("LIKE prefixes"),
    LIST("IN"),
    FENCE("geofences"),
    MIXED("all of those");

    final String label;

    Shape(String label) {
      this.label = label;
    }
  }

  /** A query on the stream {@code flights}, whose first output is {@code id}. */
  record Filter(String sql, List<Flight> rows) {}

  private static final List<String> OUTPUTS =
      List.of("id, dep_delay", "id, carrier, flight", "id, origin, dest, air_time");

  /** Off the grid of the positions, so that none lies on a fence's edge. */
  private static final double FENCE_DEGREES = 0.07005;

  private final SplittableRandom random = new SplittableRandom(3);
  private final List<Flight> whole;
  private final NavigableMap<String, List<Flight>> byTailnum;
  private final NavigableMap<Double, List<Flight>> byNumber;
  private final NavigableMap<Double, List<Flight>> byDepTime;
  private final NavigableMap<Double, List<Flight>> byLon;

  Filters(List<Flight> table) {
    whole =
        table.stream()
            .filter(row -> row.tailnum().length() > 4 && !Double.isNaN(row.depTime()))
            .toList();
    byTailnum = sorted(table, Flight::tailnum);
    byNumber = sorted(table, Flight::number);
    byDepTime = sorted(table, Flight::depTime);
    byLon = sorted(table, Flight::lon);
  }

  private static <K extends Comparable<K>> NavigableMap<K, List<Flight>> sorted(
      List<Flight> table, Function<Flight, K> key) {
    return table.stream().collect(groupingBy(key, TreeMap::new, toList()));
  }

  List<Filter> draw(Shape shape, int count) {
    return Stream.generate(() -> draw(shape)).limit(count).toList();
  }

  private Filter draw(Shape shape) {
    Flight near = any(whole);
    int late = random.nextInt(120, 300);
    return switch (shape) {
      case THRESHOLD ->
          filter(
              "tailnum = '%s' AND arr_delay > %d".formatted(near.tailnum(), late),
              between(byTailnum, near.tailnum(), near.tailnum()),
              row -> row.arrDelay() > late);
      case BOX -> box((int) near.depTime(), random.nextInt(100, 3000));
      case TEXT -> text(near.tailnum(), any(whole).dest());
      case PREFIX -> prefix(near.tailnum().substring(0, random.nextInt(4, 6)), late + 60);
      case LIST -> list(late + 100);
      case FENCE -> fence(near.lon(), near.lat());
      case MIXED -> draw(any(List.of(Shape.values())));
    };
  }

  private Filter box(int time, int miles) {
    return filter(
        "dep_time BETWEEN %d AND %d AND distance >= %d AND distance < %d"
            .formatted(time, time + 2, miles, miles + 10),
        between(byDepTime, (double) time, time + 2.0),
        row -> row.distance() >= miles && row.distance() < miles + 10);
  }

  private Filter text(String tailnum, String dest) {
    return filter(
        "dest = '%s' AND tailnum = '%s'".formatted(dest, tailnum),
        between(byTailnum, tailnum, tailnum),
        row -> row.dest().equals(dest));
  }

  private Filter prefix(String prefix, int late) {
    return filter(
        "tailnum LIKE '%s%%' AND arr_delay > %d".formatted(prefix, late),
        between(byTailnum, prefix, prefix + Character.MAX_VALUE),
        row -> row.arrDelay() > late);
  }

  private Filter list(int late) {
    List<Double> numbers =
        Stream.generate(() -> any(whole).number()).distinct().limit(random.nextInt(2, 6)).toList();
    List<String> written = numbers.stream().map(each -> "" + each.intValue()).toList();
    return filter(
        "flight IN (%s) AND arr_delay > %d".formatted(String.join(", ", written), late),
        numbers.stream().flatMap(number -> between(byNumber, number, number)),
        row -> row.arrDelay() > late);
  }

  /** Returns a diamond, which its envelope does not decide. */
  private Filter fence(double lon, double lat) {
    double west = lon - FENCE_DEGREES;
    double east = lon + FENCE_DEGREES;
    return filter(
        String.format(
            Locale.ROOT,
            "ST_Contains('POLYGON((%1$.5f %4$.4f, %2$.4f %5$.5f, %3$.5f %4$.4f, %2$.4f %6$.5f,"
                + " %1$.5f %4$.4f))', lon, lat)",
            west,
            lon,
            east,
            lat,
            lat - FENCE_DEGREES,
            lat + FENCE_DEGREES),
        between(byLon, west, east),
        row -> Math.abs(row.lon() - lon) + Math.abs(row.lat() - lat) < FENCE_DEGREES);
  }

  private Filter filter(String where, Stream<Flight> candidates, Predicate<Flight> rest) {
    return new Filter(
        "SELECT %s FROM flights WHERE %s".formatted(any(OUTPUTS), where),
        candidates.filter(rest).toList());
  }

  private static <K> Stream<Flight> between(NavigableMap<K, List<Flight>> rows, K low, K high) {
    return rows.subMap(low, true, high, true).values().stream().flatMap(List::stream);
  }

  private <T> T any(List<T> all) {
    return all.get(random.nextInt(all.size()));
  }
}
