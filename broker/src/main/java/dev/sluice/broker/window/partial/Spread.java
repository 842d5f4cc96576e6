package dev.sluice.broker.window.partial;

import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import java.math.BigDecimal;
import java.math.MathContext;

/**
 * The numbers' sum and the sum of their squares, for {@code stddev}. Both are exact, so their
 * difference loses nothing even if the mean dwarfs the spread.
 */
final class Spread implements Partial {
  /** Between these, a square and its rounding error are both doubles. */
  private static final double MIN_SQUARED = 0x1p-450;

  private static final double MAX_SQUARED = 0x1p450;

  private final Sum sum = new Sum();
  private final ExactSum squares = new ExactSum();
  private final ExactSum squareErrors = new ExactSum();

  @Override
  public void add(Inputs inputs, int row) {
    sum.add(inputs, row);
    Kind kind = inputs.values().kind(row);
    long word = inputs.values().words()[row];
    if (kind == Kind.DOUBLE) {
      addSquare(Double.longBitsToDouble(word));
    } else if (kind == Kind.INTEGER && ExactSum.isExactAsDouble(word)) {
      addSquare((double) word);
    } else if (kind == Kind.INTEGER) {
      squares.add(BigDecimal.valueOf(word).pow(2));
    }
  }

  private void addSquare(double value) {
    double size = Math.abs(value);
    if (size > MIN_SQUARED && size < MAX_SQUARED) {
      double square = value * value;
      squares.add(square);
      squareErrors.add(Math.fma(value, value, -square));
    } else if (size != 0) {
      squares.add(new BigDecimal(value).pow(2));
    }
  }

  @Override
  public void merge(Partial other) {
    Spread spread = (Spread) other;
    sum.merge(spread.sum);
    squares.add(spread.squares);
    squareErrors.add(spread.squareErrors);
  }

  @Override
  public int width() {
    return Sum.WIDTH + 2 * ExactSum.WIDTH;
  }

  @Override
  public void write(ColumnBuilder[] columns, int first, int row) {
    sum.write(columns, first, row);
    squares.write(columns, first + Sum.WIDTH, row);
    squareErrors.write(columns, first + Sum.WIDTH + ExactSum.WIDTH, row);
  }

  @Override
  public void read(Column[] columns, int first, int row) {
    sum.read(columns, first, row);
    squares.read(columns, first + Sum.WIDTH, row);
    squareErrors.read(columns, first + Sum.WIDTH + ExactSum.WIDTH, row);
  }

  @Override
  public void result(Fold fold, Cell out) {
    if (sum.count() < 2) {
      out.setNull();
      return;
    }
    BigDecimal n = BigDecimal.valueOf(sum.count());
    BigDecimal variance =
        n.multiply(squares.exact().add(squareErrors.exact()))
            .subtract(sum.total().pow(2))
            .divide(n.multiply(n.subtract(BigDecimal.ONE)), MathContext.DECIMAL128);
    double rounded = variance.doubleValue();
    out.setDouble(
        rounded >= Double.MIN_NORMAL && Double.isFinite(rounded)
            ? Math.sqrt(rounded)
            : variance.sqrt(MathContext.DECIMAL128).doubleValue());
  }

  @Override
  public long weight() {
    return 24 + sum.weight() + squares.weight() + squareErrors.weight();
  }
}
