package dev.sluice.predicate.scalar;

import dev.sluice.readings.Kind;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** What CAST converts to. A value that has no such form becomes null. */
public enum Type {
  BOOLEAN,
  /** Cuts fractions toward zero. */
  INTEGER,
  DOUBLE,
  /** An integer or a double, whichever the value is. */
  NUMBER,
  TEXT,
  TIMESTAMP;

  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
  private static final long NANOS_PER_SECOND = 1_000_000_000L;

  /** Returns the type that has this name or synonym, in any case, or null. */
  public static @Nullable Type named(String name) {
    return switch (name.toUpperCase(Locale.ROOT)) {
      case "BOOLEAN", "BOOL" -> BOOLEAN;
      case "INTEGER", "INT", "BIGINT", "SMALLINT" -> INTEGER;
      case "DOUBLE", "DOUBLE PRECISION", "FLOAT", "REAL" -> DOUBLE;
      case "NUMBER", "NUMERIC", "DECIMAL" -> NUMBER;
      case "TEXT", "VARCHAR", "CHAR", "CHARACTER VARYING", "STRING" -> TEXT;
      case "TIMESTAMP", "TIMESTAMPTZ" -> TIMESTAMP;
      default -> null;
    };
  }

  /** Converts a cell in place. */
  public void convert(Cell cell) {
    switch (this) {
      case BOOLEAN -> toBoolean(cell);
      case INTEGER -> toInteger(cell);
      case DOUBLE -> toDouble(cell);
      case NUMBER -> toNumber(cell);
      case TEXT -> toText(cell);
      case TIMESTAMP -> toTime(cell);
    }
  }

  private static void toBoolean(Cell cell) {
    if (cell.isNumber()) {
      cell.setBoolean(cell.number() != 0);
    } else if (cell.kind() == Kind.TEXT) {
      switch (cell.text().strip().toLowerCase(Locale.ROOT)) {
        case "true", "t", "yes", "on", "1" -> cell.setBoolean(true);
        case "false", "f", "no", "off", "0" -> cell.setBoolean(false);
        default -> cell.setNull();
      }
    } else if (cell.kind() != Kind.BOOLEAN) {
      cell.setNull();
    }
  }

  private static void toInteger(Cell cell) {
    toNumber(cell);
    if (cell.kind() == Kind.DOUBLE) {
      if (cell.number() >= -0x1p63 && cell.number() < 0x1p63) {
        cell.setLong(cell.whole());
      } else {
        cell.setNull();
      }
    }
  }

  private static void toDouble(Cell cell) {
    toNumber(cell);
    if (cell.isNumber()) {
      cell.setDouble(cell.number());
    }
  }

  private static void toNumber(Cell cell) {
    switch (cell.kind()) {
      case INTEGER, DOUBLE -> {}
      case BOOLEAN -> cell.setLong(cell.word());
      case TIME -> Operator.DIVIDE.onIntegers(cell.word(), NANOS_PER_SECOND, cell);
      case TEXT -> {
        String text = cell.text().strip();
        if (DECIMAL.matcher(text).matches()) {
          readNumber(text, cell);
        } else {
          cell.setNull();
        }
      }
      default -> cell.setNull();
    }
  }

  /** Reads well-formed decimal digits: as an integer if they spell one that fits in 64 bits. */
  public static void readNumber(String decimal, Cell out) {
    if (decimal.indexOf('.') < 0 && decimal.indexOf('e') < 0 && decimal.indexOf('E') < 0) {
      try {
        out.setLong(Long.parseLong(decimal));
        return;
      } catch (NumberFormatException tooLarge) {
        // A double comes nearest.
      }
    }
    out.setDouble(Double.parseDouble(decimal));
  }

  private static void toText(Cell cell) {
    switch (cell.kind()) {
      case TEXT -> {}
      case BOOLEAN, INTEGER, TIME -> cell.setText(String.valueOf(cell.value()));
      case DOUBLE -> cell.setText(digits(cell.number()));
      default -> cell.setNull();
    }
  }

  /** Has an exponent only where SQL engines do: below 0.0001, and from 10^15. */
  private static String digits(double number) {
    // Double.toString differs between Java versions, and brokers must agree.
    String shortest = NumberOutput.toString(number, true);
    if (shortest.indexOf('E') < 0 || Math.abs(number) < 1e-4 || Math.abs(number) >= 1e15) {
      return shortest;
    }
    BigDecimal exact = new BigDecimal(shortest).stripTrailingZeros();
    return exact.setScale(Math.max(1, exact.scale())).toPlainString();
  }

  private static void toTime(Cell cell) {
    if (cell.kind() == Kind.TEXT && !Times.readIso(cell.text().strip(), cell)) {
      toNumber(cell);
    }
    if (cell.isNumber()) {
      Times.fromEpoch(cell);
    } else if (cell.kind() != Kind.TIME) {
      cell.setNull();
    }
  }
}
