package dev.sluice.formats.output;

import java.io.OutputStream;
import java.util.function.Consumer;

/** The ways to print rows. */
public enum OutputFormat {
  /** An object a line, with nesting and nulls as published. */
  JSON,
  /** RFC 4180 with line feeds, safe to open in a spreadsheet. */
  CSV,
  /** Aligned columns, safe to show on a terminal. */
  TABLE;

  /**
   * Returns a writer onto a stream, which stays the caller's to close.
   *
   * @param notices is told when the output takes a turn that its reader may not expect
   */
  public RowWriter open(OutputStream out, Consumer<String> notices) {
    return switch (this) {
      case JSON -> new JsonLinesWriter(out);
      case CSV -> new GridWriter(new CsvGrid(out, notices));
      case TABLE -> new GridWriter(new TableGrid(out));
    };
  }
}
