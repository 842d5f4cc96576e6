package dev.sluice.benchmarks.poster;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.poster.Setting.Sweep;
import dev.sluice.predicate.matching.Access;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One quantity, for each of some methods at each setting of each sweep. */
final class Results {
  /** A method, by scan or by index. */
  record Line(String method, Access access) {
    @Override
    public String toString() {
      return method + (access == Access.SCAN ? ", scan" : ", index");
    }
  }

  private final String title;
  private final Map<Sweep, Map<Line, List<Double>>> values = new LinkedHashMap<>();

  Results(String title) {
    this.title = title;
  }

  /** Adds a line's value at a sweep's next setting. */
  void add(Sweep sweep, Line line, double value) {
    values
        .computeIfAbsent(sweep, key -> new LinkedHashMap<>())
        .computeIfAbsent(line, key -> new ArrayList<>())
        .add(value);
  }

  String title() {
    return title;
  }

  Map<Sweep, Map<Line, List<Double>>> values() {
    return values;
  }

  void print(Report report) {
    report.note("");
    report.note(title);
    values.forEach(
        (sweep, lines) -> {
          report.note(row(sweep.label(), sweep.settings().stream().map(sweep::x).toList()));
          lines.forEach(
              (line, ys) ->
                  report.note(row("  " + line, ys.stream().map(Figure::format).toList())));
        });
  }

  private static String row(String label, List<?> cells) {
    return "%-32s".formatted(label)
        + cells.stream().map("%9s"::formatted).collect(Collectors.joining());
  }
}
