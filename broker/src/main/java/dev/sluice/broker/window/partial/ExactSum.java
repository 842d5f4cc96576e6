package dev.sluice.broker.window.partial;

import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A sum that is never rounded.
 *
 * <p>It is a double, a second for the first's rounding errors (Knuth's two-sum), and a decimal for
 * whatever those cannot hold. That third part stays unused unless terms differ by a factor of about
 * 2^45, so a term costs a dozen floating-point operations and allocates nothing.
 */
final class ExactSum {
  static final int WIDTH = 4;

  /** Below this, no step of a two-sum can overflow. */
  private static final double MAX_HIGH = 0x1p1000;

  private static final long MAX_EXACT_LONG = 1L << 53;
  private static final long LOW_HALF = 0xFFFF_FFFFL;
  private static final int FRACTION_BITS = 52;

  /** Fits the sum of the squares of any doubles. */
  private static final Pattern REST = Pattern.compile("-?\\d{1,700}(\\.\\d{1,2200})?");

  private double high;
  private double low;
  private @Nullable BigDecimal rest;

  static boolean isExactAsDouble(long value) {
    return value >= -MAX_EXACT_LONG && value <= MAX_EXACT_LONG;
  }

  void add(double term) {
    double sum = high + term;
    if (Math.abs(sum) >= MAX_HIGH) {
      add(new BigDecimal(term));
      return;
    }
    double error = errorOf(high, term, sum);
    double errors = low + error;
    double lost = errorOf(low, error, errors);
    high = sum;
    low = errors;
    if (lost != 0) {
      add(new BigDecimal(lost));
    }
  }

  void addInteger(long term) {
    if (isExactAsDouble(term)) {
      add((double) term);
    } else {
      add((double) (term & ~LOW_HALF));
      add((double) (term & LOW_HALF));
    }
  }

  void add(BigDecimal term) {
    rest = rest == null ? term : rest.add(term);
  }

  void add(ExactSum other) {
    add(other.high);
    add(other.low);
    if (other.rest != null) {
      add(other.rest);
    }
  }

  private static double errorOf(double a, double b, double sum) {
    double fromB = sum - a;
    return (a - (sum - fromB)) + (b - fromB);
  }

  BigDecimal exact() {
    BigDecimal sum = new BigDecimal(high).add(new BigDecimal(low));
    return rest == null ? sum : sum.add(rest);
  }

  /** Returns the nearest double, which may be infinite. */
  double rounded() {
    return rest == null ? high + low : exact().doubleValue();
  }

  long weight() {
    return 32L + (rest == null ? 0 : 96 + rest.precision() / 2);
  }

  /** The sum of decimals is near a decimal, and its error has few digits: both encode well. */
  void write(ColumnBuilder[] columns, int first, int row) {
    double nearest = high + low;
    double error = errorOf(high, low, nearest);
    int exponent = Math.getExponent(error) - FRACTION_BITS;
    long digits = (long) Math.scalb(error, -exponent);
    int zeros = Long.numberOfTrailingZeros(digits);
    columns[first].setDouble(row, nearest);
    columns[first + 1].setLong(row, digits >> zeros);
    columns[first + 2].setLong(row, digits == 0 ? 0 : Math.getExponent(nearest) - exponent - zeros);
    if (rest != null) {
      columns[first + 3].setText(row, rest.toPlainString());
    }
  }

  void read(Column[] columns, int first, int row) {
    double nearest = Double.longBitsToDouble(columns[first].words()[row]);
    int exponent = Math.getExponent(nearest) - (int) columns[first + 2].words()[row];
    add(nearest);
    add(Math.scalb((double) columns[first + 1].words()[row], exponent));
    if (columns[first + 3].get(row) instanceof String text) {
      if (!REST.matcher(text).matches()) {
        throw new IllegalArgumentException("a partial sum is damaged");
      }
      add(new BigDecimal(text));
    }
  }
}
