package dev.sluice.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.sluice.benchmarks.Verdict.Status;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Rectangle2D;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.SymbolAxis;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/**
 * Draws a run of all benchmarks: a row for each benchmark, and on it a mark for each target, at its
 * margin.
 */
final class TargetsPlot {
  /** A margin beyond these is drawn at the edge. One that has no errors at all is infinite. */
  private static final double LEAST_MARGIN = 0.1;

  private static final double MOST_MARGIN = 100;

  private static final int ROW_PIXELS = 22;

  private final XYSeries met = new XYSeries("Met");
  private final XYSeries missed = new XYSeries("Missed");
  private final List<String> labels = new ArrayList<>();

  private TargetsPlot() {}

  /** Writes {@code docs/plots/targets.svg}. */
  static void write(Tally run) throws Exception {
    TargetsPlot plot = new TargetsPlot();
    run.results().stream()
        .filter(result -> !result.verdicts().isEmpty())
        .collect(groupingBy(Result::name, LinkedHashMap::new, toList()))
        .forEach((name, parts) -> plot.addRow(name, new Tally(parts)));
    Dimension size = new Dimension(860, 110 + ROW_PIXELS * plot.labels.size());
    Plot.save("targets", run.summary(), plot.draw(), size);
  }

  private void addRow(String name, Tally tally) {
    int row = labels.size();
    tally.having(Status.MET).forEach(verdict -> met.add(place(verdict), row));
    tally.having(Status.MISSED).forEach(verdict -> missed.add(place(verdict), row));
    labels.add("%s: %d of %d".formatted(name, tally.having(Status.MET).size(), tally.targets()));
  }

  private static double place(Verdict verdict) {
    return Math.max(LEAST_MARGIN, Math.min(MOST_MARGIN, verdict.margin()));
  }

  private XYPlot draw() {
    XYSeriesCollection data = new XYSeriesCollection(missed);
    data.addSeries(met);
    XYLineAndShapeRenderer marks = new XYLineAndShapeRenderer(false, true);
    marks.setSeriesPaint(0, Plot.colour(3));
    marks.setSeriesShape(0, new Rectangle2D.Double(-4, -4, 8, 8));
    marks.setSeriesPaint(1, Plot.colour(0));
    marks.setSeriesShape(1, new Ellipse2D.Double(-3.5, -3.5, 7, 7));

    LogAxis margins = Plot.logAxis();
    margins.setLabel("How many times better than its target each figure is");
    margins.setRange(LEAST_MARGIN / 1.1, MOST_MARGIN * 1.1);
    SymbolAxis rows = new SymbolAxis(null, labels.toArray(String[]::new));
    rows.setGridBandsVisible(false);
    rows.setInverted(true);

    XYPlot plot = Plot.gridded(new XYPlot(data, Plot.styled(margins), Plot.styled(rows), marks));
    plot.addDomainMarker(new ValueMarker(1, Color.BLACK, new BasicStroke(1)));
    return plot;
  }
}
