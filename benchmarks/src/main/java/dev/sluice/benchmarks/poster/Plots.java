package dev.sluice.benchmarks.poster;

import dev.sluice.benchmarks.Plot;
import dev.sluice.benchmarks.poster.Results.Line;
import dev.sluice.benchmarks.poster.Setting.Sweep;
import dev.sluice.predicate.matching.Access;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Plots the poster's results: a panel a sweep, a colour a method, dashes for a scan. */
final class Plots {
  private Plots() {}

  static void write(Results results, String name, boolean logarithmic) throws Exception {
    List<Plot.Panel> panels = new ArrayList<>();
    results.values().forEach((sweep, lines) -> panels.add(panel(sweep, lines)));
    Plot.write(name, results.title(), logarithmic, panels);
  }

  private static Plot.Panel panel(Sweep sweep, Map<Line, List<Double>> lines) {
    List<String> methods = lines.keySet().stream().map(Line::method).distinct().toList();
    List<Plot.Curve> curves = new ArrayList<>();
    lines.forEach(
        (line, values) -> {
          int colour = methods.indexOf(line.method());
          curves.add(new Plot.Curve(line.toString(), colour, line.access() == Access.SCAN, values));
        });
    List<String> ticks = sweep.settings().stream().map(each -> "" + sweep.x(each)).toList();
    return new Plot.Panel(sweep.label(), ticks, curves);
  }
}
