package dev.sluice.formats.input;

import dev.sluice.readings.ColumnBuilder;
import org.jspecify.annotations.Nullable;

/** A cursor on one cell of the current row, and the ways to read it. */
final class Cell {
  private final Row row;
  private final Absences absences;
  private final boolean anyNamedAbsent;
  private final Numeral numeral = new Numeral();
  private final TextCache texts = new TextCache();
  private char[] chars = {};
  private int column;
  private int from;
  private int to;

  Cell(Row row, Absences absences) {
    this.row = row;
    this.absences = absences;
    this.anyNamedAbsent = absences.anyNamed();
  }

  /** Moves to a column, and returns whether there is more than blanks in it. */
  boolean moveTo(int newColumn) {
    column = newColumn;
    chars = row.chars();
    from = row.start(column);
    to = row.end(column);
    if (row.isQuoted(column)) {
      while (from < to && Row.isBlank(chars[from])) {
        from++;
      }
      while (from < to && Row.isBlank(chars[to - 1])) {
        to--;
      }
    }
    return from < to;
  }

  /** Returns whether the cell is a number once its leading zeros are cut. */
  boolean isPaddedNumber() {
    int start = Numeral.afterLeadingZeros(chars, from, to);
    return start > from && numeral.read(chars, start, to, DecimalMark.POINT);
  }

  /** Makes a cell such as {@code 007} read as a number. */
  void skipLeadingZeros() {
    from = Numeral.afterLeadingZeros(chars, from, to);
  }

  /** Returns the number, which holds until the next call, or null if the cell is none. */
  @Nullable Numeral asNumber(DecimalMark mark) {
    return numeral.read(chars, from, to, mark) ? numeral : null;
  }

  @Nullable Boolean asBoolean() {
    if (to - from != 4 && to - from != 5) {
      return null;
    }
    String text = stripped();
    boolean truth = text.equalsIgnoreCase("true");
    return (truth || text.equalsIgnoreCase("false")) ? truth : null;
  }

  /** Returns the text, with any blanks that its quotes held. */
  String asText() {
    return texts.get(chars, row.start(column), row.end(column));
  }

  /** Returns the word that {@link #asText} has in this column of a batch. */
  long asWordIn(ColumnBuilder cells, long batchNumber) {
    long columnNumber = (batchNumber + 1) * Row.MAX_CELLS + column;
    return texts.wordIn(cells, columnNumber, chars, row.start(column), row.end(column));
  }

  boolean isMark() {
    return Absences.isMark(stripped());
  }

  boolean anyNamedAbsent() {
    return anyNamedAbsent;
  }

  boolean isNamedAbsent() {
    return anyNamedAbsent && asNumber(DecimalMark.POINT) == null && absences.isNamed(stripped());
  }

  boolean isNamedAbsent(Numeral number) {
    return anyNamedAbsent && absences.isNamed(number.doubleValue());
  }

  /** In a column of text, a named number must be spelled as it was named. */
  boolean isNamedAbsentText() {
    return anyNamedAbsent && absences.isNamed(asText());
  }

  ColumnSurvey.Witness witness() {
    return new ColumnSurvey.Witness(row.line(), stripped());
  }

  private String stripped() {
    return texts.get(chars, from, to);
  }
}
