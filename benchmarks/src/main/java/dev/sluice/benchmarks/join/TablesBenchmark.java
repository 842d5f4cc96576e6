package dev.sluice.benchmarks.join;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Plot;
import dev.sluice.benchmarks.Plot.Curve;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.rig.Rig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Tables 2 and 3 of "Bloom Vector Join for Sensor Query Processing", with every byte on the links
 * counted. A full run draws the plot in the docs again.
 */
public final class TablesBenchmark implements Benchmark {
  private static final List<Double> SELECTIVITIES = List.of(0.01, 0.05, 0.1, 0.5, 1.0);
  private static final Table LARGE_TWO = Table.TWO.times(100);
  private static final Table LARGE_THREE = Table.THREE.times(100);
  private static final String LINE = "%11s | %10s %10s | %10s %10s %10s | %10s %10s %10s";

  /** A network, and its parent's options. */
  private enum Setup {
    TRADITIONAL(false, "traditional", "tuned"),
    PAPER_DIRECT(true, "direct", "paper"),
    OURS_DIRECT(true, "auto", "tuned"),
    PAPER_INDIRECT(false, "parent", "paper"),
    OURS_INDIRECT(false, "auto", "tuned");

    private final boolean linked;
    private final String method;
    private final String vectors;

    Setup(boolean linked, String method, String vectors) {
      this.linked = linked;
      this.method = method;
      this.vectors = vectors;
    }
  }

  private record Cell(Table table, double selectivity, Setup setup) {}

  private final Map<Cell, Double> bytes = new HashMap<>();

  @Override
  public String name() {
    return "join";
  }

  @Override
  public boolean sleeps() {
    return true;
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    if (quick) {
      measure(Setup.OURS_DIRECT, List.of(LARGE_THREE));
      measure(Setup.OURS_INDIRECT, List.of(LARGE_THREE));
    } else {
      List<Table> tables = List.of(Table.TWO, Table.THREE, LARGE_TWO, LARGE_THREE);
      for (Setup setup : Setup.values()) {
        measure(setup, tables);
      }
      tables.forEach(table -> print(report, table));
      report.note("The paper's Table 2 prints 650 for 0.05, direct; its formula gives 605.");
      Plot.write(
          "join-bytes",
          "Bytes on all links for one join",
          true,
          List.of(panel(Table.THREE), panel(LARGE_THREE)));
    }
    for (double selectivity : SELECTIVITIES) {
      judge(report, "direct", new Cell(LARGE_THREE, selectivity, Setup.OURS_DIRECT), 1);
      judge(report, "indirect", new Cell(LARGE_THREE, selectivity, Setup.OURS_INDIRECT), 2);
    }
  }

  private void measure(Setup setup, List<Table> tables) throws Exception {
    try (Rig rig = new Rig()) {
      Sites sites =
          new Sites(
              rig, setup.linked, "--join-method", setup.method, "--join-vectors", setup.vectors);
      int trial = 0;
      for (Table table : tables) {
        for (double selectivity : SELECTIVITIES) {
          bytes.put(
              new Cell(table, selectivity, setup), table.measure(sites, selectivity, ++trial));
        }
      }
    }
  }

  private double bytes(Table table, double selectivity, Setup setup) {
    return bytes.getOrDefault(new Cell(table, selectivity, setup), Double.NaN);
  }

  private void print(Report report, Table table) {
    report.note(
        "%s: %d rows of %d bytes, and %d of %d"
            .formatted(
                table.name(),
                table.rowsOfR(),
                table.bytesOfR(),
                table.rowsOfS(),
                table.bytesOfS()));
    report.note("%11s | %-21s | %-32s | %s".formatted("", "traditional", "direct", "indirect"));
    report.note(
        LINE.formatted(
            "selectivity", "paper", "wire", "paper", "8 bits", "ours", "paper", "8 bits", "ours"));
    for (double selectivity : SELECTIVITIES) {
      report.note(
          LINE.formatted(
              selectivity,
              whole(table.traditional()),
              whole(bytes(table, selectivity, Setup.TRADITIONAL)),
              whole(table.bloom(selectivity, 1)),
              whole(bytes(table, selectivity, Setup.PAPER_DIRECT)),
              whole(bytes(table, selectivity, Setup.OURS_DIRECT)),
              whole(table.bloom(selectivity, 2)),
              whole(bytes(table, selectivity, Setup.PAPER_INDIRECT)),
              whole(bytes(table, selectivity, Setup.OURS_INDIRECT))));
    }
    report.note("");
  }

  private static String whole(double value) {
    return String.format(Locale.ROOT, "%,.0f", value);
  }

  private void judge(Report report, String route, Cell cell, int links) {
    report.compare(
        "%s, %s %s".formatted(cell.table.name(), route, cell.selectivity),
        Figure.of(" B", bytes(cell.table, cell.selectivity, cell.setup)),
        "the paper's ideal",
        Figure.of(" B", cell.table.bloom(cell.selectivity, links)),
        Target.atMost(1.4));
  }

  private Plot.Panel panel(Table table) {
    List<Curve> curves = new ArrayList<>();
    curves.add(curve("Traditional", 1, table, Setup.TRADITIONAL));
    curves.add(curve("Direct, 8 bits a key", 3, table, Setup.PAPER_DIRECT));
    curves.add(curve("Sluice, direct", 0, table, Setup.OURS_DIRECT));
    List<Double> ideal = SELECTIVITIES.stream().map(each -> table.bloom(each, 1)).toList();
    curves.add(new Curve("The paper's ideal, direct", 2, true, ideal));
    return new Plot.Panel(
        String.format(
            Locale.ROOT, "Selectivity (%,d by %,d rows)", table.rowsOfR(), table.rowsOfS()),
        SELECTIVITIES.stream().map(String::valueOf).toList(),
        curves);
  }

  private Curve curve(String label, int colour, Table table, Setup setup) {
    return new Curve(
        label,
        colour,
        false,
        SELECTIVITIES.stream().map(each -> bytes(table, each, setup)).toList());
  }
}
