package dev.sluice.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.Callable;

/** One quantity, measured one or more times. It stands for the median of its repeats. */
public final class Figure {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private final String unit;
  private final double[] sorted;

  private Figure(String unit, double[] repeats) {
    if (repeats.length == 0) {
      throw new IllegalArgumentException("a figure needs a measurement");
    }
    this.unit = unit;
    this.sorted = Arrays.stream(repeats).sorted().toArray();
  }

  /** Makes a figure in a unit such as {@code "/s"} or {@code " B"}, printed after the number. */
  public static Figure of(String unit, double... repeats) {
    return new Figure(unit, repeats);
  }

  /** Makes a figure of repeats that were gathered one by one. */
  public static Figure of(String unit, Collection<Double> repeats) {
    return new Figure(unit, repeats.stream().mapToDouble(Double::doubleValue).toArray());
  }

  /** Runs a trial {@code warmUps} times for nothing, then {@code repeats} times for the figure. */
  public static Figure measure(String unit, int warmUps, int repeats, Callable<Double> trial)
      throws Exception {
    for (int i = 0; i < warmUps; i++) {
      trial.call();
    }
    double[] results = new double[repeats];
    for (int i = 0; i < repeats; i++) {
      results[i] = trial.call();
    }
    return new Figure(unit, results);
  }

  /** Returns the median of the repeats. */
  public double median() {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  String unit() {
    return unit;
  }

  /** Prints the median and, if there were repeats, the least and the greatest. */
  @Override
  public String toString() {
    String median = format(median()) + unit;
    return sorted.length == 1
        ? median
        : "%s (%s..%s)".formatted(median, format(sorted[0]), format(sorted[sorted.length - 1]));
  }

  /** Prints a number to three digits, with k, M or G for its thousands. */
  public static String format(double value) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    BigDecimal rounded = new BigDecimal(value, THREE_DIGITS);
    int thousands = Math.max(0, Math.min(3, (rounded.precision() - rounded.scale() - 1) / 3));
    return rounded.movePointLeft(3 * thousands).stripTrailingZeros().toPlainString()
        + (thousands == 0 ? "" : "kMG".substring(thousands - 1, thousands));
  }
}
