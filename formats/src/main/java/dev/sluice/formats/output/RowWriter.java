package dev.sluice.formats.output;

import dev.sluice.readings.Batch;
import java.io.Flushable;
import java.io.IOException;
import java.util.List;

/** Prints rows as UTF-8. It buffers until {@link #flush}, and is not thread-safe. */
public interface RowWriter extends Flushable {
  /** The query number of a row that needs none. */
  int NO_QUERY = 0;

  /** The field that tells which of several queries a row answers. */
  String QUERY_FIELD = "@query";

  /** Prints the fields of one row. */
  default void write(Batch batch, int row) throws IOException {
    write(NO_QUERY, batch, row);
  }

  /** Prints the fields of one row, after the number, from 1, of the query that it answers. */
  void write(int query, Batch batch, int row) throws IOException;

  /** Hands every row written so far to the stream, and flushes that. */
  @Override
  void flush() throws IOException;

  /** Flushes for the last time. A format with a header prints this one, if it has had no row. */
  default void finish(List<String> names) throws IOException {
    flush();
  }
}
