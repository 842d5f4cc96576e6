package dev.sluice.formats.input;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A row that is not empty, copied out to be looked at closely.
 *
 * @param cells stripped of blanks, and without empty ones at the end
 * @param size the number of cells as written
 * @param values the cells that look like a number, a date or a time
 * @param padded whether a blank follows some delimiter, as it does in prose
 */
record Line(
    long number,
    long lastNumber,
    List<String> cells,
    int size,
    BitSet values,
    boolean comment,
    boolean firstQuoted,
    boolean padded) {
  private static final int MIN_YEAR_COLUMNS = 3;
  private static final Pattern YEAR = Pattern.compile("(1[89]|20)\\d\\d");

  static Line of(Row row) {
    List<String> cells = new ArrayList<>(row.filledSize());
    BitSet values = new BitSet();
    for (int i = 0; i < row.filledSize(); i++) {
      cells.add(row.cell(i).strip());
      values.set(i, Looks.likeValue(cells.get(i)));
    }
    if (values.cardinality() < cells.size() && areYears(cells, values)) {
      values.clear();
    }
    return new Line(
        row.line(),
        row.lastLine(),
        cells,
        row.size(),
        values,
        row.startsWithHash(),
        row.isQuoted(0),
        row.isPadded());
  }

  /** Returns a line that could not be split. */
  static Line whole(long number, String text) {
    return new Line(
        number, number, List.of(text), 1, new BitSet(), text.startsWith("#"), false, false);
  }

  String cell(int column) {
    return column < cells.size() ? cells.get(column) : "";
  }

  /** Returns whether a cell holds words: neither a value nor the lack of one. */
  boolean hasWords(int column) {
    return !values.get(column) && !cell(column).isEmpty() && !Absences.isMark(cell(column));
  }

  /** Returns whether it is drawn across the table, as {@code ----+----} is. */
  boolean isRule() {
    return cells.stream().allMatch(cell -> cell.matches("[-=+:` ]*") && cell.length() != 1)
        && cells.stream().anyMatch(cell -> cell.length() > 2);
  }

  /** Years that follow one another are the names of columns. */
  private static boolean areYears(List<String> cells, BitSet values) {
    int last = 0;
    for (int i = values.nextSetBit(0); i >= 0; i = values.nextSetBit(i + 1)) {
      String cell = cells.get(i);
      if (cell.length() != 4
          || !YEAR.matcher(cell).matches()
          || (last > 0 && Integer.parseInt(cell) != last + 1)) {
        return false;
      }
      last = Integer.parseInt(cell);
    }
    return values.cardinality() >= MIN_YEAR_COLUMNS;
  }
}
