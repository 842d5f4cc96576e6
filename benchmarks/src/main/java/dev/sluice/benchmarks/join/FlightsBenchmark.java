package dev.sluice.benchmarks.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.join.Sites.Answer;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/**
 * A month of New York's departures at one site, joined with its weather at another. To show how
 * time grows, the month is then repeated, each copy a month after the last.
 */
public final class FlightsBenchmark implements Benchmark {
  private static final Duration MONTH = Duration.ofDays(32);
  private static final double FOG_MILES = 1;
  private static final double ANY_MILES = 100;

  private final List<Reading> flights = new ArrayList<>();
  private final List<Reading> weather = new ArrayList<>();

  @Override
  public String name() {
    return "join";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    flights.addAll(read("flights.csv.gz"));
    weather.addAll(read("weather.csv.gz"));
    report.note("%d flights, and %d hours of weather".formatted(flights.size(), weather.size()));
    Map<Double, Figure> plain = new HashMap<>();
    try (Rig rig = new Rig()) {
      Sites sites = new Sites(rig, false, "--join-method", "traditional");
      publish(sites, 1);
      for (double miles : List.of(FOG_MILES, ANY_MILES)) {
        plain.put(miles, Figure.of(" B", join(sites, 1, miles).bytes()));
      }
    }
    try (Rig rig = new Rig()) {
      Sites sites = new Sites(rig, false);
      publish(sites, 1);
      for (double miles : List.of(FOG_MILES, ANY_MILES)) {
        report.show(
            miles == FOG_MILES ? "flights in fog" : "flights in any weather",
            Figure.of(" B", join(sites, 1, miles).bytes()),
            "shipping both sides",
            Objects.requireNonNull(plain.get(miles)));
      }
      scale(report, sites, 4, quick ? 2 : 3);
    }
  }

  private void scale(Report report, Sites sites, int months, int repeats) throws Exception {
    publish(sites, months);
    publish(sites, 10 * months);
    for (double miles : List.of(FOG_MILES, ANY_MILES)) {
      // The larger goes first, so that the smaller is not timed on cold code.
      Figure large =
          Figure.measure(" s", 1, repeats, () -> join(sites, 10 * months, miles).seconds());
      Figure small = Figure.measure(" s", 0, repeats, () -> join(sites, months, miles).seconds());
      report.compare(
          "%d months, %s".formatted(10 * months, miles == FOG_MILES ? "in fog" : "any weather"),
          large,
          months + " months",
          small,
          Target.atMost(15));
    }
  }

  private void publish(Sites sites, int months) {
    Sites.publish(sites.r, "flights" + months, repeated(flights, months));
    Sites.publish(sites.s, "weather" + months, repeated(weather, months));
  }

  private static Stream<Reading> repeated(List<Reading> month, int months) {
    return IntStream.range(0, months)
        .mapToObj(MONTH::multipliedBy)
        .flatMap(later -> month.stream().map(r -> r.at(r.time().orElseThrow().plus(later))));
  }

  private Sites.Cost join(Sites sites, int months, double miles) throws Exception {
    String sql =
        """
        SELECT f.carrier, f.flight, f.tailnum, f.dest, f.dep_delay, w.temp, w.wind_speed, w.visib
        FROM flights%d f JOIN weather%d w WITHIN 0 SECONDS ON f.origin = w.origin
        WHERE w.visib < %s"""
            .formatted(months, months, miles);
    Map<List<?>, Reading> hours = new HashMap<>();
    weather.stream()
        .filter(hour -> hour.getDouble("visib") < miles)
        .forEach(hour -> hours.put(List.of(hour.getString("origin"), hour.time()), hour));
    long rows = 0;
    long sum = 0;
    for (Reading flight : flights) {
      Reading hour = hours.get(List.of(flight.getString("origin"), flight.time()));
      if (hour != null) {
        rows += months;
        sum += months * digest(flight, hour);
      }
    }
    return sites.ask(sql, row -> digest(row, row), new Answer(rows, sum));
  }

  private static long digest(Reading flight, Reading hour) {
    return Math.round(flight.getDouble("flight") * 100 * hour.getDouble("visib"));
  }

  /** Reads a bundled table, whose cells are never quoted and whose last column is the time. */
  private static List<Reading> read(String name) throws IOException {
    try (InputStream in =
        new GZIPInputStream(
            Objects.requireNonNull(FlightsBenchmark.class.getResourceAsStream(name)))) {
      List<String[]> lines =
          new String(in.readAllBytes(), UTF_8).lines().map(line -> line.split(",", -1)).toList();
      return lines.stream().skip(1).map(cells -> reading(lines.get(0), cells)).toList();
    }
  }

  private static Reading reading(String[] header, String[] cells) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < cells.length - 1; i++) {
      if (cells[i].matches("-?[0-9.]+")) {
        fields.put(header[i], Double.valueOf(cells[i]));
      } else if (!cells[i].equals("NA")) {
        fields.put(header[i], cells[i]);
      }
    }
    return Reading.from(fields).at(Instant.parse(cells[cells.length - 1]));
  }
}
