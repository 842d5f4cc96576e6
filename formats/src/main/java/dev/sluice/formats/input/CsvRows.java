package dev.sluice.formats.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;

/** Walks the rows of a table's body that are readings, and deals with those that are not. */
final class CsvRows {
  /** Takes the current row. */
  interface Handler {
    void handle() throws IOException;
  }

  private final Layout layout;
  private final InputOptions options;
  private final Results results;
  private final Row row;
  private final long namesWeight;
  private String header = "";

  CsvRows(Layout layout, Row row, InputOptions options, Results results) {
    this.layout = layout;
    this.row = row;
    this.options = options;
    this.results = results;
    namesWeight =
        Results.FIELD_OVERHEAD_BYTES * (layout.names().size() + 1L)
            + layout.names().stream().mapToLong(String::length).sum();
  }

  /** Returns the header as it was written, once there has been a walk. */
  String header() {
    return header;
  }

  void forEach(Tape text, Handler handler) throws IOException {
    text.toLine(layout.headerLine(), false);
    header = text.toLine(layout.bodyLine(), layout.headerLine() > 0);
    if (text.damaged() && header.indexOf(Encoding.UNREADABLE) >= 0) {
      throw Encoding.unreadable(layout.headerLine());
    }
    while (true) {
      try {
        text.restart();
        parse(text, handler);
        return;
      } catch (UncheckedIOException e) {
        throw e.getCause();
      } catch (CsvParseException e) {
        if (e.getCause() instanceof RuntimeException thrownByListener) {
          throw thrownByListener;
        }
        reject(text, new BadInputException(row.line(), explain(e)), row.line());
      }
    }
  }

  private void parse(Tape text, Handler handler) throws IOException {
    for (Iterator<Row> parser = row.parse(text, text.line()); parser.hasNext(); ) {
      parser.next();
      try {
        if (!isComment() && !isHeading()) {
          check(text);
          handler.handle();
        }
      } catch (BadInputException e) {
        reject(text, e, row.lastLine());
      }
      if (options.skipBadLines()) {
        text.toLine(row.line(), false);
      }
    }
  }

  private void reject(Tape text, BadInputException fault, long lastLine) throws IOException {
    results.tolerate(fault);
    text.toLine(row.line(), false);
    results.reject(fault, text.toLine(lastLine + 1, true));
  }

  /** A row such as {@code #ff0000,3} is a reading if it fits the table. */
  private boolean isComment() {
    if (!row.startsWithHash() || Absences.isMark(row.cell(0))) {
      return false;
    } else if (fitsHeader() && !layout.typed().get(0)) {
      return false;
    }
    results.noticeOnce(
        "#", "line " + row.line() + " is left out as a comment, as are any more that start with #");
    return true;
  }

  private boolean isHeading() {
    for (List<String> heading : layout.headings()) {
      if (row.filledSize() == heading.size()
          && row.cellEquals(0, heading.get(0))
          && row.cells().subList(0, heading.size()).equals(heading)) {
        return heading.size() > 1 || !layout.typed().isEmpty();
      }
    }
    return false;
  }

  private boolean fitsHeader() {
    return row.filledSize() <= layout.names().size() && row.size() >= layout.leastCells();
  }

  private void check(Tape text) throws BadInputException {
    if (text.damaged() && String.join("", row.cells()).indexOf(Encoding.UNREADABLE) >= 0) {
      throw Encoding.unreadable(row.line());
    }
    boolean tooLong = row.filledSize() > layout.names().size();
    if (tooLong || (!fitsHeader() && !options.table().shortRows())) {
      throw new BadInputException(
          row.line(),
          "split at %s, it has %d %s where the header has %d; %s"
              .formatted(
                  layout.separator().describe(),
                  row.size(),
                  row.size() == 1 ? "cell" : "cells",
                  layout.leastCells(),
                  tooLong
                      ? "quote a cell that holds the delimiter, or see --delimiter and --columns"
                      : "if rows may leave out their last cells, give --short-rows"));
    }
    results.requireWeight(row.line(), namesWeight + row.length());
  }

  private static String explain(CsvParseException e) {
    String message = String.valueOf(e.getMessage());
    if (message.startsWith("Unclosed")) {
      return "a quote is opened and never closed";
    } else if (message.startsWith("The maximum")) {
      return "the row is far too long; is a quote left open?";
    }
    return "a quoted cell goes on after its closing quote; inside quotes, write a quote twice";
  }
}
