package dev.sluice.benchmarks;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Font;
import java.awt.Rectangle;
import java.awt.geom.Line2D;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.NumberFormat;
import java.util.List;
import java.util.Locale;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.batik.svggen.SVGGraphics2D;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.SymbolAxis;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.CombinedRangeXYPlot;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Draws results as an SVG in the docs: panels side by side, with one value axis and one legend. */
public final class Plot {
  private static final Dimension SIZE = new Dimension(860, 380);
  private static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 12);
  private static final Color GRID = new Color(0xdddddd);

  /** Okabe and Ito's colours, which readers who are colour-blind can tell apart. */
  private static final int[] COLOURS = {0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7};

  /** One line, in one of five colours, with a value for each of its panel's ticks. */
  public record Curve(String label, int colour, boolean dashed, List<Double> values) {}

  /** Some lines over evenly spaced ticks. */
  public record Panel(String label, List<String> ticks, List<Curve> curves) {}

  private Plot() {}

  /** Writes {@code docs/plots/NAME.svg}. */
  public static void write(String name, String title, boolean logarithmic, List<Panel> contents)
      throws Exception {
    CombinedRangeXYPlot panels =
        new CombinedRangeXYPlot(styled(logarithmic ? logAxis() : new NumberAxis()));
    panels.setGap(24);
    contents.forEach(content -> panels.add(draw(content)));
    panels.setFixedLegendItems(panels.getSubplots().get(0).getLegendItems());
    save(name, title, panels, SIZE);
  }

  static void save(String name, String title, XYPlot plot, Dimension size) throws Exception {
    JFreeChart chart = new JFreeChart(title, FONT.deriveFont(15f), plot, true);
    chart.setBackgroundPaint(Color.WHITE);
    chart.getLegend().setItemFont(FONT);

    SVGGraphics2D svg =
        new SVGGraphics2D(DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument());
    svg.getGeneratorContext().setComment(null);
    svg.getGeneratorContext().setPrecision(2);
    svg.setSVGCanvasSize(size);
    chart.draw(svg, new Rectangle(size));
    Path folder = Files.createDirectories(Report.checkout().resolve("docs/plots"));
    try (Writer out = Files.newBufferedWriter(folder.resolve(name + ".svg"))) {
      svg.stream(out, false);
    }
  }

  static Color colour(int number) {
    return new Color(COLOURS[number]);
  }

  static LogAxis logAxis() {
    LogAxis axis = new LogAxis();
    axis.setTickUnit(new NumberTickUnit(1));
    axis.setNumberFormatOverride(NumberFormat.getInstance(Locale.ROOT));
    return axis;
  }

  private static XYPlot draw(Panel content) {
    XYSeriesCollection data = new XYSeriesCollection();
    XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer(true, false);
    renderer.setDrawSeriesLineAsPath(true);
    renderer.setLegendLine(new Line2D.Double(-12, 0, 12, 0));
    for (Curve curve : content.curves()) {
      XYSeries series = new XYSeries(curve.label());
      curve.values().forEach(value -> series.add(series.getItemCount(), value));
      float[] dashes = curve.dashed() ? new float[] {6, 4} : null;
      int index = data.getSeriesCount();
      renderer.setSeriesPaint(index, colour(curve.colour()));
      renderer.setSeriesStroke(
          index, new BasicStroke(2, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, dashes, 0));
      data.addSeries(series);
    }
    SymbolAxis axis = new SymbolAxis(content.label(), content.ticks().toArray(new String[0]));
    axis.setGridBandsVisible(false);
    return gridded(new XYPlot(data, styled(axis), null, renderer));
  }

  static XYPlot gridded(XYPlot panel) {
    panel.setDomainGridlinesVisible(false);
    panel.setRangeGridlinePaint(GRID);
    panel.setRangeGridlineStroke(new BasicStroke(1));
    return panel;
  }

  static ValueAxis styled(ValueAxis axis) {
    axis.setLabelFont(FONT);
    axis.setTickLabelFont(FONT);
    return axis;
  }
}
