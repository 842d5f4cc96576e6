package dev.sluice.formats.output;

import java.io.Flushable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints rows under a header. */
interface Grid extends Flushable {
  /**
   * Prints some rows, each with a cell for every name.
   *
   * @param names those of the last call, perhaps with more at the end
   */
  void print(List<String> names, List<@Nullable Object[]> rows) throws IOException;
}
