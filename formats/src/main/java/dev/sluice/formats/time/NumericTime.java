package dev.sluice.formats.time;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The units in which a time is written as one number. */
enum NumericTime {
  SECONDS(Nanos.SECOND),
  MILLIS(1_000_000),
  MICROS(1_000),
  NANOS(1),
  /** Days since 1899-12-30, on a local clock. */
  SPREADSHEET(Nanos.DAY);

  private static final long SPREADSHEET_EPOCH = Nanos.of(LocalDate.of(1899, 12, 30), 0);
  private static final int MAX_SCALE = 40;

  private final long unitNanos;

  NumericTime(long unitNanos) {
    this.unitNanos = unitNanos;
  }

  static Optional<NumericTime> named(String name) {
    return Arrays.stream(values())
        .filter(unit -> unit.name().toLowerCase(Locale.ROOT).equals(name))
        .findFirst();
  }

  /** Returns the unit that puts a count since the epoch between 1973 and 2261, else seconds. */
  static NumericTime bySize(double count) {
    double size = Math.abs(count);
    return size < 1e11 ? SECONDS : size < 1e14 ? MILLIS : size < 1e17 ? MICROS : NANOS;
  }

  /** Returns whether a number, read as a spreadsheet's days, falls between 1954 and 2119. */
  static boolean couldBeSpreadsheet(double count) {
    return count >= 20_000 && count < 80_000;
  }

  /** Reads a number, with a point or a comma before its fraction. */
  static BigDecimal number(String text) {
    try {
      BigDecimal number = new BigDecimal(text.replace(',', '.'));
      if (Math.abs(number.scale()) > MAX_SCALE) {
        throw new ArithmeticException("out of range");
      }
      return number;
    } catch (NumberFormatException e) {
      throw new DateTimeException("it is not a number", e);
    }
  }

  long toEpoch(long count) {
    return Math.multiplyExact(count, unitNanos);
  }

  long toEpoch(BigDecimal count, WallClock clock) {
    BigDecimal nanos = count.multiply(BigDecimal.valueOf(unitNanos));
    if (this != SPREADSHEET) {
      return nanos.setScale(0, RoundingMode.HALF_EVEN).longValueExact();
    }
    // A fraction of a day seldom hits a second exactly, and spreadsheets keep only milliseconds.
    long rounded = nanos.setScale(-6, RoundingMode.HALF_EVEN).longValueExact();
    return clock.toEpoch(Math.addExact(SPREADSHEET_EPOCH, rounded));
  }
}
