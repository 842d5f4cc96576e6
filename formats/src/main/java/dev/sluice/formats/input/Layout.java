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
    List<List<String>> headings,
    List<String> notices) {}
