package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;
import static java.lang.Double.doubleToRawLongBits;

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
  /** What a table's columns share. */
  record Table(int width, Cell cell, Decimals decimals, Results results) {}

  private final String name;
  private final int index;
  private final boolean isNumber;
  private final Cell cell;
  private final Decimals decimals;
  private final Results results;
  private final TextCache texts;
  private final Strip strip = new Strip();
  private final ColumnSurvey survey;
  private ColumnType type;
  private @Nullable ColumnBuilder cells;
  private long batchNumber;
  private boolean hasValues;

  // The word that goes with the last usual kind.
  private long word;

  // What made this column text, while a pipe may yet show that it is really one of numbers.
  private @Nullable Witness doubted;

  CsvColumn(String name, int index, boolean isText, boolean isNumber, Table table) {
    this.name = name;
    this.index = index;
    this.isNumber = isNumber && !isText;
    cell = table.cell();
    decimals = table.decimals();
    results = table.results();
    texts = new TextCache(table.width());
    survey = new ColumnSurvey(cell);
    type = isText ? ColumnType.TEXT : ColumnType.UNKNOWN;
  }

  /** Returns whether more cells could change the type, or what the user is told of it. */
  boolean isUndecided() {
    return type != ColumnType.TEXT && !survey.isPlainlyText();
  }

  /** Takes note of the current cell, which is not blank. */
  void observe() throws BadInputException {
    if (!isUndecided()) {
      survey.observeNumbers(cell.isPlainInteger() ? 1 : 0);
    } else if (!isNumber || requireNumber()) {
      survey.observe();
    }
  }

  /**
   * Readies a block for {@link #observe(Block, int, int)}, and strikes out rows that may be bad.
   */
  void screenForSurvey(Block block, boolean[] usual) {
    strip.readNumbers(block, index, survey.settledMark());
    for (int row = 0; isNumber && row < block.size(); row++) {
      usual[row] &= strip.kinds[row] != Strip.UNREAD;
    }
  }

  /** Takes note of a run of usual rows. */
  void observe(Block block, int from, int to) {
    if (!strip.anyUnread() && strip.emptyCount() == 0 && isUndecided()) {
      survey.observeNumbers(to - from);
      return;
    }
    byte[] kinds = strip.kinds;
    for (int row = from; row < to; row++) {
      if (kinds[row] == Strip.INTEGER || (kinds[row] == Strip.DOUBLE && isUndecided())) {
        survey.observeNumbers(1);
      } else if (kinds[row] == Strip.UNREAD && isUndecided() && cell.moveTo(block, row, index)) {
        survey.observe();
      }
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

  void settle(boolean sawAll) throws BadInputException {
    if (type == ColumnType.TEXT) {
      return;
    }
    type = survey.type(name, decimals);
    Witness spoiler = survey.spoiler();
    if (type == ColumnType.TEXT && spoiler != null && !spoiler.text().matches("\\d+")) {
      if (Looks.likeOddNumber(spoiler.text())) {
        results.notice(
            "%s is text, because of %s on line %d; a number has ASCII digits, and any minus first"
                .formatted(quote(name), quote(spoiler.text()), spoiler.line()));
      } else if (survey.isMostlyNumbers()) {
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

  boolean isText() {
    return type == ColumnType.TEXT;
  }

  /** Readies a block for {@link #write}, and strikes out the rows that {@link #read} must take. */
  void screen(Block block, boolean[] usual) {
    if (type.mark == null) {
      strip.findTexts(block, index);
    } else {
      strip.readNumbers(block, index, type == ColumnType.WHOLE ? null : type.mark);
    }
    boolean textIsBare = isText() && !isNumber && doubted == null && !cell.anyNamedAbsent();
    if (strip.anyUnread() || (type.mark == null && !textIsBare)) {
      lookCloser(block, usual, textIsBare ? Strip.UNREAD : Strip.TEXT);
    }
    if (type.mark != null && cell.anyNamedAbsent()) {
      dropNamedNumbers(block.size());
    }
    hasValues = strip.firstValue(0, block.size()) < block.size();
  }

  /** Returns whether the screened block has a value in this column. */
  boolean hasValues() {
    return hasValues;
  }

  /** Returns the first row of a run that has a value, or else the run's end. */
  int firstValue(int from, int to) {
    return hasValues ? strip.firstValue(from, to) : to;
  }

  boolean isInBatch() {
    return cells != null && batchNumber == results.batchNumber();
  }

  /** Lets go of its cells if their batch has been yielded. */
  void dropYieldedCells() {
    cells = isInBatch() ? cells : null;
  }

  /** Returns the column's cells in the open batch, which has the field from then on. */
  ColumnBuilder addToBatch() {
    if (cells == null || !isInBatch()) {
      cells = results.builder().field(name);
      batchNumber = results.batchNumber();
    }
    return cells;
  }

  /** Sets the cells of a run of usual rows, which are the batch's last. */
  void write(Block block, int from, int to) {
    if (!hasValues || cells == null || !isInBatch()) {
      return;
    } else if (isText()) {
      findWords(block, from, to, cells);
    }
    cells.setWords(rowIndex() - (to - from), strip.kinds, strip.words, from, to);
  }

  /** Takes its cell back out of an open reading that has proved bad. */
  void erase() {
    if (cells != null && isInBatch()) {
      cells.setWord(rowIndex(), Kind.ABSENT, 0);
    }
  }

  /** Adds the current cell, which is not blank, and returns whether that changed the type. */
  boolean read() throws BadInputException {
    if (isNumber && !requireNumber()) {
      return false;
    }
    Kind kind = usualKind();
    if (kind == null) {
      return readRare();
    } else if (kind == Kind.TEXT) {
      addText();
    } else if (kind != Kind.ABSENT) {
      addToBatch().setWord(rowIndex(), kind, word);
    }
    return false;
  }

  /** Returns the kind of the current cell, and sets its word; null if it does not fit the type. */
  private @Nullable Kind usualKind() {
    word = 0;
    if (isText()) {
      boolean mayBeNumber = doubted != null && cell.asNumber(DecimalMark.POINT) != null;
      return mayBeNumber ? null : cell.isNamedAbsentText() ? Kind.ABSENT : Kind.TEXT;
    }
    Numeral number = type.mark == null ? null : cell.asNumber(type.mark);
    if (number != null && (type != ColumnType.WHOLE || !number.dependsOnMark())) {
      if (cell.isNamedAbsent(number)) {
        return Kind.ABSENT;
      }
      word = number.isInteger() ? number.longValue() : doubleToRawLongBits(number.doubleValue());
      return number.isInteger() ? Kind.INTEGER : Kind.DOUBLE;
    } else if (cell.isMark() || cell.isNamedAbsent()) {
      return Kind.ABSENT;
    }
    Boolean truth = type == ColumnType.BOOLEAN ? cell.asBoolean() : null;
    word = Boolean.TRUE.equals(truth) ? 1 : 0;
    return truth == null ? null : Kind.BOOLEAN;
  }

  /** Reads the cells that are unread, and those of one more kind. */
  private void lookCloser(Block block, boolean[] usual, byte doubtful) {
    byte[] kinds = strip.kinds;
    for (int row = 0; row < block.size(); row++) {
      if (kinds[row] == Strip.UNREAD || kinds[row] == doubtful) {
        usual[row] &= lookCloser(block, row);
      }
    }
  }

  private boolean lookCloser(Block block, int row) {
    strip.set(row, Kind.ABSENT, 0);
    if (!cell.moveTo(block, row, index)) {
      return true;
    }
    Kind kind = isNumber ? null : usualKind();
    if (kind != null) {
      strip.set(row, kind, word);
    }
    return kind != null;
  }

  private void dropNamedNumbers(int size) {
    for (int row = 0; row < size; row++) {
      long bits = strip.words[row];
      if (cell.isNamedAbsent(
          strip.kinds[row] == Strip.DOUBLE ? Double.longBitsToDouble(bits) : (double) bits)) {
        strip.set(row, Kind.ABSENT, 0);
      }
    }
  }

  private void findWords(Block block, int from, int to, ColumnBuilder into) {
    for (int row = from; row < to; row++) {
      if (strip.kinds[row] == Strip.TEXT) {
        int at = block.firstCells[row] + index;
        strip.words[row] =
            texts.wordIn(into, batchNumber, block.chars, block.bounds[at], block.end(at));
      }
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

  private boolean readRare() throws BadInputException {
    if (doubted != null) {
      noteSpoiler(doubted);
      doubted = null;
      return read();
    } else if (type == ColumnType.UNKNOWN || type == ColumnType.WHOLE) {
      ColumnSurvey alone = new ColumnSurvey(cell);
      alone.observe();
      ColumnType found = alone.type(name, decimals);
      if (type == ColumnType.UNKNOWN || found.mark != null) {
        type = found;
        doubted = found == ColumnType.TEXT ? cell.witness() : null;
        read();
        return true;
      }
    }
    Witness misfit = cell.witness();
    results.noticeOnce(
        name,
        ("line %d: %s is unlike the cells before it in %s, so it and any more such are text;"
                + " see --absent, --text and --decimal")
            .formatted(misfit.line(), quote(misfit.text()), quote(name)));
    if (!cell.isNamedAbsentText()) {
      addText();
    }
    return false;
  }

  private int rowIndex() {
    return results.builder().size();
  }

  private void addText() {
    ColumnBuilder into = addToBatch();
    into.setWord(rowIndex(), Kind.TEXT, cell.asWordIn(texts, into, batchNumber));
  }

  private void noteSpoiler(Witness spoiler) {
    results.notice(
        ("%s is text, numbers and all, because of %s on line %d;"
                + " if that stands for no value, name it with --absent")
            .formatted(quote(name), quote(spoiler.text()), spoiler.line()));
  }
}
