package dev.sluice.predicate.scalar;

import dev.sluice.readings.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleUnaryOperator;

/** The number functions that keep an integer exact. */
final class Numbers {
  /** Rounding to more places than this, on either side of the point, tells no doubles apart. */
  private static final int MAX_PLACES = 308;

  private Numbers() {}

  static void abs(Arguments a, Cell out) {
    if (a.cell(0).kind() == Kind.INTEGER) {
      Operator.MULTIPLY.onIntegers(a.whole(0), Long.signum(a.whole(0)), out);
    } else {
      out.setDouble(Math.abs(a.number(0)));
    }
  }

  static Function.Body toWhole(DoubleUnaryOperator rounding) {
    return (a, out) -> {
      if (a.cell(0).kind() == Kind.INTEGER) {
        out.set(a.cell(0));
      } else {
        out.setDouble(withoutNegativeZero(rounding.applyAsDouble(a.number(0))));
      }
    };
  }

  /** Rounds halves away from zero. */
  static void round(Arguments a, Cell out) {
    int places = a.size() == 1 ? 0 : (int) Math.max(-MAX_PLACES, Math.min(MAX_PLACES, a.whole(1)));
    if (a.cell(0).kind() == Kind.DOUBLE) {
      out.setDouble(withoutNegativeZero(roundDouble(a.number(0), places)));
    } else if (places >= 0) {
      out.set(a.cell(0));
    } else {
      BigDecimal rounded = BigDecimal.valueOf(a.whole(0)).setScale(places, RoundingMode.HALF_UP);
      Type.readNumber(rounded.toPlainString(), out);
    }
  }

  private static double roundDouble(double value, int places) {
    double scale = StrictMath.pow(10, Math.abs(places));
    double size = places >= 0 ? Math.abs(value) * scale : Math.abs(value) / scale;
    if (size >= 0x1p52) {
      return value;
    }
    double whole = Math.copySign((double) Math.round(size), value);
    return places >= 0 ? whole / scale : whole * scale;
  }

  private static double withoutNegativeZero(double value) {
    return value + 0.0;
  }
}
