package dev.sluice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints aligned columns, numbers to the right. The header comes again when the columns move. */
final class TableGrid implements Grid {
  /** A longer cell is printed whole, but does not widen its column. */
  private static final int MAX_COLUMN_WIDTH = 48;

  private static final int GAP = 2;

  private final Writer out;
  private int[] widths = {};
  private boolean[] numeric = {};

  TableGrid(OutputStream out) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
  }

  @Override
  public void print(List<String> names, List<@Nullable Object[]> rows) throws IOException {
    int[] before = widths;
    widths = Arrays.copyOf(widths, names.size());
    numeric = Arrays.copyOf(numeric, names.size());
    String[] header = fit(names.toArray());
    List<String[]> lines = new ArrayList<>(rows.size());
    rows.forEach(cells -> lines.add(fit(cells)));
    if (!Arrays.equals(before, widths)) {
      out.write(before.length == 0 ? "" : "\n");
      printLine(header);
      printLine(Arrays.stream(widths).mapToObj("-"::repeat).toArray(String[]::new));
    }
    for (String[] line : lines) {
      printLine(line);
    }
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  /** Returns the cells as text, having made room for them. */
  private String[] fit(@Nullable Object[] cells) {
    String[] texts = new String[cells.length];
    for (int i = 0; i < cells.length; i++) {
      Object cell = cells[i];
      texts[i] = cell == null ? "" : Terminal.safe(JsonValues.text(cell));
      widths[i] = Math.max(widths[i], Math.min(MAX_COLUMN_WIDTH, Terminal.width(texts[i])));
      numeric[i] |= cell instanceof Number;
    }
    return texts;
  }

  private void printLine(String[] texts) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < texts.length; i++) {
      int padding = Math.max(0, widths[i] - Terminal.width(texts[i]));
      int before = numeric[i] ? padding : 0;
      line.append(" ".repeat(before)).append(texts[i]).append(" ".repeat(padding - before + GAP));
    }
    out.append(line.toString().stripTrailing()).append('\n');
  }
}
