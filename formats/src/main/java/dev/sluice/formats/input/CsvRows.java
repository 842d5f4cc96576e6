package dev.sluice.formats.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;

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
  private final boolean parsesAhead;
  private String header = "";

  CsvRows(Layout layout, Row row, InputOptions options, Results results, boolean isFile) {
    this.layout = layout;
    this.row = row;
    this.options = options;
    this.results = results;
    // To set a line aside, the tape must stand where the row does.
    parsesAhead = isFile && !options.skipBadLines();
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
    Asides asides = new Asides(layout, row, options, results);
    while (true) {
      try {
        text.restart();
        parse(text, asides, handler);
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

  private void parse(Tape text, Asides asides, Handler handler) throws IOException {
    if (parsesAhead) {
      try (RowsAhead parser = new RowsAhead(layout.separator(), text, text.line())) {
        while (parser.next(row)) {
          take(text, asides, handler);
        }
      }
      return;
    }
    for (Iterator<Row> parser = row.parse(text, text.line()); parser.hasNext(); ) {
      parser.next();
      take(text, asides, handler);
    }
  }

  private void take(Tape text, Asides asides, Handler handler) throws IOException {
    boolean isAside = asides.claimRow();
    try {
      if (!isAside) {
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

  private void reject(Tape text, BadInputException fault, long lastLine) throws IOException {
    results.tolerate(fault);
    text.toLine(row.line(), false);
    results.reject(fault, text.toLine(lastLine + 1, true));
  }

  private void check(Tape text) throws BadInputException {
    if (text.damaged() && String.join("", row.cells()).indexOf(Encoding.UNREADABLE) >= 0) {
      throw Encoding.unreadable(row.line());
    }
    boolean tooLong = row.filledSize() > layout.names().size();
    if (tooLong || (!layout.fits(row) && !options.table().shortRows())) {
      throw new BadInputException(
          row.line(),
          "split at %s, it has %d %s where the header has %d; %s"
              .formatted(
                  layout.separator().describe(),
                  row.size(),
                  row.size() == 1 ? "cell" : "cells",
                  layout.leastCells(),
                  cure(tooLong)));
    }
    Results.requireFields(row.line(), row.size());
    results.requireWeight(row.line(), namesWeight + row.length());
  }

  private String cure(boolean tooLong) {
    if (tooLong) {
      return "quote a cell that holds the delimiter, or see --delimiter and --columns";
    }
    return layout.separator().isAligned()
        ? "put NA in an empty cell; if only the last cells are left out, give --short-rows"
        : "if rows may leave out their last cells, give --short-rows";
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
