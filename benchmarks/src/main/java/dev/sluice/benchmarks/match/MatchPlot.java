package dev.sluice.benchmarks.match;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Plot;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Draws the rates of {@link MatchBenchmark} by the number of subscriptions. */
final class MatchPlot {
  private record Cell(int population, double ours, double peer, double needed) {}

  private final Map<Workload, List<Cell>> cells = new EnumMap<>(Workload.class);

  /** Adds a workload's next size, whose target is so many times the peer's rate. */
  void add(Workload workload, int population, Figure ours, Figure peer, double target) {
    cells
        .computeIfAbsent(workload, none -> new ArrayList<>())
        .add(new Cell(population, ours.median(), peer.median(), target * peer.median()));
  }

  /** Writes {@code docs/plots/match.svg}. */
  void write() throws Exception {
    List<Plot.Panel> panels = new ArrayList<>();
    cells.forEach((workload, sizes) -> panels.add(panel(workload, sizes)));
    Plot.write("match", "Readings matched a second", true, panels);
  }

  private static Plot.Panel panel(Workload workload, List<Cell> sizes) {
    return new Plot.Panel(
        "Subscriptions: " + workload,
        sizes.stream().map(cell -> Figure.format(cell.population())).toList(),
        List.of(
            new Plot.Curve("Sluice", 0, false, each(sizes, Cell::ours)),
            new Plot.Curve("The target", 2, true, each(sizes, Cell::needed)),
            new Plot.Curve("HPRtree", 1, false, each(sizes, Cell::peer))));
  }

  private static List<Double> each(List<Cell> sizes, ToDoubleFunction<Cell> rate) {
    return sizes.stream().mapToDouble(rate).boxed().toList();
  }
}
