package dev.sluice.formats.input;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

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

  static Line of(Row row) {
    List<String> cells = row.cells().stream().limit(row.filledSize()).map(String::strip).toList();
    BitSet values = new BitSet();
    for (int i = 0; i < cells.size(); i++) {
      values.set(i, Looks.likeValue(cells.get(i)));
    }
    if (values.cardinality() < cells.size()
        && areYears(values.stream().mapToObj(cells::get).toList())) {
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
  private static boolean areYears(List<String> cells) {
    return cells.size() >= MIN_YEAR_COLUMNS
        && cells.stream().allMatch(cell -> cell.matches("(1[89]|20)\\d\\d"))
        && IntStream.range(1, cells.size())
            .allMatch(
                i -> Integer.parseInt(cells.get(i)) - Integer.parseInt(cells.get(i - 1)) == 1);
  }
}
