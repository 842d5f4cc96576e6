package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import java.util.regex.Pattern;

/**
 * Picks out the rows of a table's body that are neither readings nor faults: comments, totals,
 * footnotes, and the header again where files were joined. It serves one walk, from the top.
 */
final class Asides {
  private static final Pattern PROSE = Pattern.compile("\\p{L}\\S* \\S");
  private static final Pattern ROW_COUNT = Pattern.compile("\\(\\d+ rows?( affected)?\\)");

  private final Layout layout;
  private final Row row;
  private final Results results;
  private final boolean headerIsGiven;
  private final int[] typed;
  private final String[][] headings;

  private long lastLine;
  private long lastStep = 1;
  private long noteLine = -1;

  // A note that has a word for each column is a header if readings follow it.
  private long possibleHeaderLine;

  Asides(Layout layout, Row row, InputOptions options, Results results) {
    this.layout = layout;
    this.row = row;
    this.results = results;
    headerIsGiven = options.table().headerLine() != null;
    typed = layout.typed().stream().toArray();
    headings =
        layout.headings().stream()
            .map(cells -> cells.toArray(String[]::new))
            .toArray(String[][]::new);
  }

  /**
   * Returns whether the current row is to be passed over.
   *
   * @throws BadInputException if it heads another table, whose rows would get the wrong names
   */
  boolean claimRow() throws BadInputException {
    long step = lastLine == 0 ? Long.MAX_VALUE : row.line() - lastLine;
    boolean belowNote = noteLine == lastLine;
    boolean setApart = lastLine > 0 && step > (lastStep == Long.MAX_VALUE ? 1 : lastStep);
    lastLine = row.line();
    lastStep = step;
    boolean isAside =
        isHeading()
            || isComment()
            || (!isPlainlyReading() && claim(Line.of(row), setApart, belowNote));
    if (!isAside && possibleHeaderLine > 0) {
      throw anotherTable(possibleHeaderLine);
    }
    return isAside;
  }

  private boolean isHeading() {
    for (String[] heading : headings) {
      if (row.filledSize() == heading.length && repeats(heading)) {
        return heading.length > 1 || typed.length > 0;
      }
    }
    return false;
  }

  /** The byte order mark of a joined file hides its first quote from the parser. */
  private boolean repeats(String[] heading) {
    for (int i = heading.length - 1; i > 0; i--) {
      if (!row.cellEquals(i, heading[i])) {
        return false;
      }
    }
    return row.cellEquals(0, heading[0]) || row.cell(0).equals('"' + heading[0] + '"');
  }

  /** A row such as {@code #ff0000,3} is a reading if it fits the table. */
  private boolean isComment() {
    if (!row.startsWithHash() || Absences.isMark(row.cell(0))) {
      return false;
    } else if (layout.fits(row) && !layout.typed().get(0) && !row.cell(0).startsWith("# ")) {
      return false;
    }
    results.noticeOnce(
        "#", "line " + row.line() + " is left out as a comment, as are any more that start with #");
    return true;
  }

  /** The test that nearly every row passes, so it makes no object. */
  private boolean isPlainlyReading() {
    for (int column : typed) {
      if (column >= row.filledSize() || row.size() < layout.leastCells()) {
        return false;
      } else if (row.startsAsNumber(column)) {
        return true;
      } else if (row.length(column) > 0 && (column == 0 || column == layout.timeColumn())) {
        return false;
      }
    }
    return typed.length == 0;
  }

  private boolean claim(Line line, boolean setApart, boolean belowNote) throws BadInputException {
    boolean labelled = layout.typed().get(0) && line.hasWords(0);
    boolean valueless = !line.values().intersects(layout.typed());
    boolean mayBeHeader = valueless && (setApart || belowNote) && namesEachColumn(line);
    if (layout.titles().contains(line.cells())
        || line.cell(0).equals(Layout.TOA5)
        || (line.isRule() && !layout.fits(row))) {
      return true;
    } else if (labelled && Looks.likeSummaryLabel(line.cell(0))) {
      results.notice("line " + line.number() + " is taken for a row of totals, and left out");
    } else if (valueless && repeatsNames(line)) {
      throw anotherTable(line.number());
    } else if (mayBeHeader
        || (belowNote && labelled)
        || (valueless && isNote(line, setApart || belowNote))) {
      possibleHeaderLine = mayBeHeader ? line.number() : possibleHeaderLine;
      results.noticeOnce(
          "note",
          "line %d, %s, is left out as a note, as are any more like it"
              .formatted(line.number(), quote(line.cell(0))));
    } else {
      noteOddTime(line);
      return false;
    }
    noteLine = line.number();
    return true;
  }

  private boolean repeatsNames(Line line) {
    return line.cells().stream().filter(layout.names()::contains).distinct().count() > 1;
  }

  private boolean namesEachColumn(Line line) {
    return !headerIsGiven
        && layout.names().size() > 1
        && layout.fits(row)
        && layout.typed().stream().allMatch(line::hasWords)
        && line.cells().stream().distinct().count() == line.cells().size();
  }

  private static BadInputException anotherTable(long line) {
    return new BadInputException(
        line,
        ("it looks like the header of another table; split the file there, or give --header %d for"
                + " that table alone")
            .formatted(line));
  }

  /** A damaged reading must not pass for one, so it takes words, and an empty line or padding. */
  private boolean isNote(Line line, boolean setApart) {
    String text = String.join(" ", line.cells());
    boolean labelled = layout.typed().get(0) && line.hasWords(0);
    boolean alone = labelled && line.cells().size() == 1 && line.size() > 1 && layout.fits(row);
    return ROW_COUNT.matcher(text).matches()
        || (PROSE.matcher(text).find() && (alone || (setApart && (labelled || !layout.fits(row)))));
  }

  private void noteOddTime(Line line) {
    int column = layout.timeColumn();
    if (column >= 0 && line.hasWords(column) && layout.fits(row) && !results.hasTimes()) {
      results.noticeOnce(
          "time",
          "line %d is kept as a reading, though it has %s where the others have a time"
              .formatted(line.number(), quote(line.cell(column))));
    }
  }
}
