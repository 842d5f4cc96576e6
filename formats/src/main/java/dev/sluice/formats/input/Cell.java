package dev.sluice.formats.input;

import dev.sluice.readings.ColumnBuilder;
import org.jspecify.annotations.Nullable;

/** A cursor on one cell of a block, and the ways to read it. */
final class Cell {
  private final Absences absences;
  private final boolean anyNamedAbsent;
  private final Numeral numeral = new Numeral();
  private final TextCache texts = new TextCache();
  private final Strip one = new Strip();
  private char[] chars = {};
  private long line;

  // The cell as it was written, and without blanks inside its quotes.
  private int start;
  private int end;
  private int from;
  private int to;

  Cell(Absences absences) {
    this.absences = absences;
    this.anyNamedAbsent = absences.anyNamed();
  }

  /** Moves to a cell that the row has, and returns whether there is more than blanks in it. */
  boolean moveTo(Block block, int row, int column) {
    int cell = block.firstCells[row] + column;
    chars = block.chars;
    line = block.line(row);
    from = start = block.bounds[cell];
    to = end = block.end(cell);
    if (block.quoted[cell]) {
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
    int first = Numeral.afterLeadingZeros(chars, from, to);
    return first > from && numeral.read(chars, first, to, DecimalMark.POINT);
  }

  /** Returns whether the cell is an integer that a {@link Strip} reads. */
  boolean isPlainInteger() {
    return start < end && one.readNumber(0, chars, start, end, Strip.NO_MARK);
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
    return texts.get(chars, start, end);
  }

  /** Returns the word that {@link #asText} has in a column of a batch. */
  long asWordIn(TextCache known, ColumnBuilder cells, long batchNumber) {
    return known.wordIn(cells, batchNumber, chars, start, end);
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
    return anyNamedAbsent && isNamedAbsent(number.doubleValue());
  }

  boolean isNamedAbsent(double number) {
    return absences.isNamed(number);
  }

  /** In a column of text, a named number must be spelled as it was named. */
  boolean isNamedAbsentText() {
    return anyNamedAbsent && absences.isNamed(asText());
  }

  ColumnSurvey.Witness witness() {
    return new ColumnSurvey.Witness(line, stripped());
  }

  private String stripped() {
    return texts.get(chars, from, to);
  }
}
