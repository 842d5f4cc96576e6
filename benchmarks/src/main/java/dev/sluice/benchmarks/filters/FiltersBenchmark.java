package dev.sluice.benchmarks.filters;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.RealData;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.filters.Filters.Filter;
import dev.sluice.benchmarks.filters.Filters.Shape;
import dev.sluice.benchmarks.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** {@code sluice sub --file} with 10,000 selective filters beside ten, over a stored table. */
public final class FiltersBenchmark implements Benchmark {
  private static final int FEW = 10;
  private static final int MANY = 10_000;
  private static final Pattern ROW = Pattern.compile("\\{\"@query\":(\\d+),\"id\":(\\d+),");

  @Override
  public String name() {
    return "filters";
  }

  @Override
  public List<String> jvmFlags() {
    // It only starts commands and checks their rows, and must leave the cores to them.
    return List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Optional<Path> real = RealData.find("flights.csv.gz", report, "the real table", 0);
    List<Flight> table = real.isPresent() ? Flight.read(real.get()) : Flight.madeUp();
    try (Rig rig = new Rig()) {
      Trials trials = new Trials(report, rig, table, quick ? 1 : 3);
      for (Shape shape : Shape.values()) {
        trials.compare(shape.label, shape, false);
      }
      trials.compare("all, across a link", Shape.MIXED, true);
      if (!quick) {
        trials.printAll("json", 0);
        trials.printAll("csv", 1);
      }
      trials.copies = 10;
      trials.compare("all, ten times", Shape.MIXED, false);
      trials.compare("all, ten times, across a link", Shape.MIXED, true);
    }
  }

  private static final class Trials {
    private final Report report;
    private final Store store;
    private final Filters filters;
    private final Path queries;
    private final int tableRows;
    private final int repeats;
    private int copies = 1;

    Trials(Report report, Rig rig, List<Flight> table, int repeats) throws Exception {
      this.report = report;
      this.store = new Store(rig, table);
      this.filters = new Filters(table);
      this.queries = rig.file("queries.sql");
      this.tableRows = table.size();
      this.repeats = repeats;
    }

    void compare(String row, Shape shape, boolean acrossLink) throws Exception {
      if (!Report.wants(row)) {
        return;
      }
      store.fillTo(copies);
      List<Filter> all = filters.draw(shape, MANY);
      List<Double> few = new ArrayList<>();
      List<Double> many = new ArrayList<>();
      for (int i = 0; i < repeats; i++) {
        double seconds = ask(all.subList(0, FEW), acrossLink);
        // NaN would sort as the longest trial, and so raise the median that the target rests on.
        few.add(Double.isNaN(seconds) ? 0 : seconds);
        many.add(ask(all, acrossLink));
      }
      report.compare(row, Figure.of(" s", many), "ten", Figure.of(" s", few), Target.atMost(3));
      report.show("  rows", Figure.of("", answer(all).length));
    }

    /** Reports how fast every field of every reading is printed. */
    void printAll(String format, int headerLines) throws Exception {
      String row = "SELECT *, as " + format;
      if (Report.wants(row)) {
        store.fillTo(copies);
        String[] arguments = {"SELECT * FROM flights", "--format=" + format};
        report.show(
            row, Figure.measure("/s", 0, repeats, () -> tableRows / store.ask(false, arguments)));
        try (Stream<String> lines = Files.lines(store.rows())) {
          require(lines.count() == headerLines + tableRows);
        }
      }
    }

    private double ask(List<Filter> some, boolean acrossLink) throws Exception {
      Files.write(queries, some.stream().map(Filter::sql).toList());
      double seconds = store.ask(acrossLink, "--file=" + queries);
      require(Arrays.equals(answer(some), printed()));
      return seconds;
    }

    private long[] answer(List<Filter> some) {
      LongStream.Builder pairs = LongStream.builder();
      for (int i = 0; i < copies * some.size(); i++) {
        for (Flight flight : some.get(i % some.size()).rows()) {
          pairs.add(pair(i % some.size() + 1, flight.id()));
        }
      }
      return pairs.build().sorted().toArray();
    }

    private long[] printed() throws IOException {
      try (Stream<String> lines = Files.lines(store.rows())) {
        return lines.map(ROW::matcher).mapToLong(Trials::pair).sorted().toArray();
      }
    }

    private static long pair(Matcher row) {
      require(row.lookingAt());
      return pair(Integer.parseInt(row.group(1)), Integer.parseInt(row.group(2)));
    }

    private static long pair(int query, int id) {
      return (long) query << Integer.SIZE | id;
    }

    private static void require(boolean right) {
      if (!right) {
        throw new IllegalStateException("sub printed other rows than plain Java finds");
      }
    }
  }
}
