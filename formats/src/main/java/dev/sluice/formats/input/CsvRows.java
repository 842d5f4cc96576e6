package dev.sluice.formats.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;

/** Walks the rows of a table's body that are readings, and deals with those that are not. */
final class CsvRows {
  /** Takes the rows of one block after another. */
  interface Handler {
    void startBlock(Block block);

    /** Takes the current row. */
    void handle() throws IOException;

    /** Is called however the block's rows end. */
    void endBlock();
  }

  private interface BlockTaker {
    void take(Block block) throws IOException;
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
      text.restart();
      Splitter splitter = new Splitter(layout.separator(), text, text.line());
      try {
        split(splitter, block -> take(block, text, asides, handler));
        return;
      } catch (CsvParseException e) {
        long line = splitter.parsedLine();
        reject(text, new BadInputException(line, explain(e)), line, line);
      }
    }
  }

  private void split(Splitter splitter, BlockTaker taker) throws IOException {
    if (parsesAhead) {
      try (RowsAhead ahead = new RowsAhead(splitter)) {
        for (Block block; (block = ahead.next()) != null; ) {
          taker.take(block);
        }
      }
      return;
    }
    for (Block block = new Block(); splitter.addRow(block); block.clear()) {
      splitter.addRowsAtHand(block);
      taker.take(block);
    }
  }

  private void take(Block block, Tape text, Asides asides, Handler handler) throws IOException {
    handler.startBlock(block);
    try {
      for (int i = 0; i < block.size(); i++) {
        row.moveTo(block, i);
        take(text, asides, handler);
      }
    } finally {
      handler.endBlock();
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
      reject(text, e, row.line(), row.lastLine());
    }
    if (options.skipBadLines()) {
      text.toLine(row.line(), false);
    }
  }

  private void reject(Tape text, BadInputException fault, long line, long lastLine)
      throws IOException {
    results.tolerate(fault);
    text.toLine(line, false);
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
