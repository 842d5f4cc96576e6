package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import dev.sluice.formats.input.ColumnSurvey.ColumnType;
import dev.sluice.formats.input.ColumnSurvey.Witness;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Turns one column's cells into values of the type that its survey found.
 *
 * <p>Only a pipe brings cells that the survey did not see. The first value then gives a type to a
 * column without one, and a cell that does not fit the type is kept as text, with a notice.
 */
final class CsvColumn {
  private final String name;
  private final boolean isNumber;
  private final Cell cell;
  private final Results results;
  private final ColumnSurvey survey;
  private ColumnType type;
  private @Nullable ColumnBuilder cells;
  private long batchNumber;

  // What made this column text, while a pipe may yet show that it is really one of numbers.
  private @Nullable Witness doubted;

  CsvColumn(String name, boolean isText, boolean isNumber, Cell cell, Results results) {
    this.name = name;
    this.isNumber = isNumber && !isText;
    this.cell = cell;
    this.results = results;
    survey = new ColumnSurvey(cell);
    type = isText ? ColumnType.TEXT : ColumnType.UNKNOWN;
  }

  /** Returns whether more cells could change the type, or what the user is told of it. */
  boolean isUndecided() {
    return type != ColumnType.TEXT && !survey.isPlainlyText();
  }

  void observeInteger() {
    survey.observeInteger();
  }

  void observe() throws BadInputException {
    if (!isNumber || requireNumber()) {
      survey.observe();
    }
  }

  @Nullable DecimalMark proof() {
    return survey.proof();
  }

  /** Returns whether this would be a column of numbers but for cells such as {@code 007}. */
  boolean isTextForZeros() {
    return type == ColumnType.TEXT && survey.onlyZerosSpoil();
  }

  /** Returns whether the survey found numbers, but also cells that would make text of them all. */
  boolean isSpoiled() {
    return type != ColumnType.TEXT && !isNumber && survey.isSpoiled();
  }

  boolean hasDecimalCommas() {
    return type == ColumnType.COMMA_NUMBER;
  }

  void settle(Decimals decimals, boolean sawAll) throws BadInputException {
    if (type == ColumnType.TEXT) {
      return;
    }
    type = survey.type(name, decimals);
    Witness spoiler = survey.spoiler();
    if (type == ColumnType.TEXT && spoiler != null && !spoiler.text().matches("\\d+")) {
      if (survey.isMostlyNumbers()) {
        noteSpoiler(spoiler);
      } else if (!sawAll && !survey.sawNumbers()) {
        doubted = spoiler;
      }
    } else if (type == ColumnType.TEXT && spoiler != null && spoiler.text().charAt(0) != '0') {
      results.notice(
          "%s is text, since %s on line %d does not fit in 64 bits"
              .formatted(quote(name), quote(spoiler.text()), spoiler.line()));
    }
  }

  /** Adds a plain integer to the open reading, unless it returns false: then {@link #read} must. */
  boolean offer(long integer) {
    if (type.mark == null || cell.anyNamedAbsent()) {
      return false;
    }
    cells().setLong(rowIndex(), integer);
    return true;
  }

  /** Takes its cell back out of an open reading that has proved bad. */
  void erase() {
    if (cells != null && batchNumber == results.batchNumber()) {
      cells.setWord(rowIndex(), Kind.ABSENT, 0);
    }
  }

  /** Adds the current cell, which is not blank, to the open reading. */
  void read(Decimals decimals) throws BadInputException {
    if (type == ColumnType.TEXT && !isNumber) {
      addText();
    } else {
      readValue(decimals);
    }
  }

  private void readValue(Decimals decimals) throws BadInputException {
    if (isNumber && !requireNumber()) {
      return;
    }
    DecimalMark mark = type.mark;
    Numeral number = mark == null ? null : cell.asNumber(mark);
    if (number != null && (type != ColumnType.WHOLE || !number.dependsOnMark())) {
      add(number);
    } else if (type == ColumnType.TEXT) {
      addText();
    } else if (!cell.isMark() && !cell.isNamedAbsent()) {
      readRare(decimals);
    }
  }

  /** Returns whether the cell has a value, which must then be a number. */
  private boolean requireNumber() throws BadInputException {
    if (cell.isMark() || cell.isNamedAbsent()) {
      return false;
    }
    cell.skipLeadingZeros();
    if (cell.asNumber(DecimalMark.POINT) == null && cell.asNumber(DecimalMark.COMMA) == null) {
      throw Numeral.refuse(cell.witness().line(), cell.asText(), name);
    }
    return true;
  }

  private void readRare(Decimals decimals) throws BadInputException {
    Boolean truth = cell.asBoolean();
    if (truth != null && type == ColumnType.BOOLEAN) {
      cells().set(rowIndex(), truth);
      return;
    } else if (type == ColumnType.UNKNOWN || type == ColumnType.WHOLE) {
      ColumnSurvey alone = new ColumnSurvey(cell);
      alone.observe();
      ColumnType found = alone.type(name, decimals);
      if (type == ColumnType.UNKNOWN || found.mark != null) {
        type = found;
        doubted = found == ColumnType.TEXT ? cell.witness() : null;
        read(decimals);
        return;
      }
    }
    Witness misfit = cell.witness();
    results.noticeOnce(
        name,
        ("line %d: %s is unlike the cells before it in %s, so it and any more such are text;"
                + " see --absent, --text and --decimal")
            .formatted(misfit.line(), quote(misfit.text()), quote(name)));
    addText();
  }

  private void add(Numeral number) {
    if (cell.isNamedAbsent(number)) {
      return;
    } else if (number.isInteger()) {
      cells().setLong(rowIndex(), number.longValue());
    } else {
      cells().setDouble(rowIndex(), number.doubleValue());
    }
  }

  private ColumnBuilder cells() {
    if (cells == null || batchNumber != results.batchNumber()) {
      cells = results.builder().field(name);
      batchNumber = results.batchNumber();
    }
    return cells;
  }

  private int rowIndex() {
    return results.builder().size();
  }

  private void addText() {
    if (doubted != null && cell.asNumber(DecimalMark.POINT) != null) {
      noteSpoiler(doubted);
      doubted = null;
    }
    if (!cell.isNamedAbsentText()) {
      ColumnBuilder into = cells();
      into.setWord(rowIndex(), Kind.TEXT, cell.asWordIn(into, batchNumber));
    }
  }

  private void noteSpoiler(Witness spoiler) {
    results.notice(
        ("%s is text, numbers and all, because of %s on line %d;"
                + " if that stands for no value, name it with --absent")
            .formatted(quote(name), quote(spoiler.text()), spoiler.line()));
  }
}
