package dev.sluice.formats.input;

import java.util.BitSet;
import java.util.List;

/**
 * Where a table's names and readings lie.
 *
 * @param names one for each column, distinct and not blank
 * @param leastCells how many cells a row needs; the columns after those had no name
 * @param headerLine the line of the names, or 0 if there is none
 * @param bodyLine the first line that may hold a reading
 * @param typed the columns whose first cells are mostly numbers or times
 * @param timeColumn the first column of dates or times, or -1
 * @param titles the rows above the header
 * @param headings the rows from the header to the body, which come again where files were joined
 * @param notices what the user is told of lines that are left out
 */
record Layout(
    Separator separator,
    List<String> names,
    int leastCells,
    long headerLine,
    long bodyLine,
    BitSet typed,
    int timeColumn,
    List<List<String>> titles,
    List<List<String>> headings,
    List<String> notices) {
  /** The first cell of a file from a Campbell Scientific logger. */
  static final String TOA5 = "TOA5";

  /** Returns whether a row has a cell for each name, and no value beyond them. */
  boolean fits(Row row) {
    return row.filledSize() <= names.size() && row.size() >= leastCells;
  }
}
