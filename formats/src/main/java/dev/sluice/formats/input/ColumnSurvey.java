package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;
import static dev.sluice.formats.input.DecimalMark.COMMA;
import static dev.sluice.formats.input.DecimalMark.POINT;

import org.jspecify.annotations.Nullable;

/** What the cells of one column have been so far, and the type that follows from it. */
final class ColumnSurvey {
  /** How a column's cells are read. */
  enum ColumnType {
    /** No cell has had a value. */
    UNKNOWN(null),
    /** Numbers, none of which has had a point or a comma. */
    WHOLE(POINT),
    POINT_NUMBER(POINT),
    COMMA_NUMBER(COMMA),
    BOOLEAN(null),
    TEXT(null);

    /** How its numbers are read; null if it has none. */
    final @Nullable DecimalMark mark;

    ColumnType(@Nullable DecimalMark mark) {
      this.mark = mark;
    }

    static ColumnType of(DecimalMark mark) {
      return mark == POINT ? POINT_NUMBER : COMMA_NUMBER;
    }
  }

  /** A cell that decided something. */
  record Witness(long line, String text) {}

  /** With this many more words than numbers, a column is not looked at again. */
  private static final int TEXT_MARGIN = 1000;

  private final Cell cell;
  private long numbers;
  private long booleans;
  private long others;
  private long zeroPadded;
  private @Nullable Witness firstOther;

  // Numbers that only one mark can read, by whether they have a fraction, and those that both can.
  private @Nullable Witness pointOnly;
  private @Nullable Witness commaOnly;
  private @Nullable Witness either;
  private boolean pointFraction;
  private boolean commaFraction;

  ColumnSurvey(Cell cell) {
    this.cell = cell;
  }

  boolean isPlainlyText() {
    return others > numbers + TEXT_MARGIN;
  }

  /** Returns the mark whose fractions have nothing more to show, if there is one. */
  @Nullable DecimalMark settledMark() {
    return pointFraction ? POINT : commaFraction && !cell.anyNamedAbsent() ? COMMA : null;
  }

  /** Takes note of integers, and of numbers with the {@link #settledMark}. */
  void observeNumbers(int count) {
    numbers += count;
  }

  /** Takes note of the current cell, which is not blank. */
  void observe() {
    if (cell.isNamedAbsent()) {
      return;
    }
    Numeral point = cell.asNumber(POINT);
    if (point != null && (!point.dependsOnMark() || pointFraction)) {
      numbers++;
    } else {
      observeRare(point != null, point != null && point.hasFraction());
    }
  }

  private void observeRare(boolean point, boolean fractionByPoint) {
    Numeral comma = cell.asNumber(COMMA);
    if (point && comma != null) {
      either = either == null ? cell.witness() : either;
    } else if (point) {
      pointOnly = pointOnly == null ? cell.witness() : pointOnly;
      pointFraction |= fractionByPoint;
    } else if (comma != null) {
      commaOnly = commaOnly == null ? cell.witness() : commaOnly;
      commaFraction |= comma.hasFraction();
    } else {
      if (cell.asBoolean() != null) {
        booleans++;
      } else if (!cell.isMark()) {
        others++;
        firstOther = firstOther == null ? cell.witness() : firstOther;
        zeroPadded += cell.isPaddedNumber() ? 1 : 0;
      }
      return;
    }
    numbers++;
  }

  /** Returns the decimal mark that this column proves the file to use, if it does. */
  @Nullable DecimalMark proof() {
    if (others + booleans > 0 || (pointOnly != null && commaOnly != null)) {
      return null;
    }
    return pointFraction ? POINT : commaFraction ? COMMA : null;
  }

  boolean onlyZerosSpoil() {
    return others > 0 && others == zeroPadded && booleans == 0;
  }

  boolean isSpoiled() {
    return onlyZerosSpoil() || (others + booleans > 0 && isMostlyNumbers());
  }

  boolean sawNumbers() {
    return numbers > 0;
  }

  /** Returns the column's type, given what is known of the whole file. */
  ColumnType type(String name, Decimals decimals) throws BadInputException {
    if (others > 0 || (booleans > 0 && numbers > 0) || (pointOnly != null && commaOnly != null)) {
      return ColumnType.TEXT;
    } else if (numbers == 0) {
      return booleans > 0 ? ColumnType.BOOLEAN : ColumnType.UNKNOWN;
    } else if (pointOnly != null) {
      return decimals.allow(POINT, pointFraction) ? ColumnType.POINT_NUMBER : ColumnType.TEXT;
    } else if (commaOnly != null) {
      return decimals.allow(COMMA, commaFraction) ? ColumnType.COMMA_NUMBER : ColumnType.TEXT;
    } else if (either == null) {
      return ColumnType.WHOLE;
    }
    DecimalMark mark = decimals.resolve(either.text());
    if (mark == null) {
      throw new BadInputException(
          either.line(),
          "%s in %s could have a fraction or thousands; give --decimal point or --decimal comma"
              .formatted(quote(either.text()), quote(name)));
    }
    return ColumnType.of(mark);
  }

  /** Returns the first cell that is no number, or else one that the decimal mark cannot read. */
  @Nullable Witness spoiler() {
    return firstOther != null ? firstOther : commaOnly != null ? commaOnly : pointOnly;
  }

  boolean isMostlyNumbers() {
    return numbers >= others + booleans && numbers > 0;
  }
}
