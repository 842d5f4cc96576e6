package dev.sluice.cli.shell;

import dev.sluice.formats.output.Terminal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A short report in aligned columns. No cell can drive the terminal. */
public final class Table {
  private final boolean[] rightAligned;
  private final int[] widths;
  private final List<String[]> rows = new ArrayList<>();

  /** Starts a table. A heading that starts with {@code >} makes its column right-aligned. */
  public Table(String... headings) {
    rightAligned = new boolean[headings.length];
    widths = new int[headings.length];
    Object[] names = new Object[headings.length];
    for (int i = 0; i < headings.length; i++) {
      rightAligned[i] = headings[i].startsWith(">");
      names[i] = headings[i].substring(rightAligned[i] ? 1 : 0);
    }
    add(names);
  }

  /** Adds a row. Whole numbers get commas between their thousands. */
  public void add(Object... cells) {
    String[] row = Arrays.stream(cells).map(Table::text).toArray(String[]::new);
    for (int i = 0; i < row.length; i++) {
      widths[i] = Math.max(widths[i], row[i].length());
    }
    rows.add(row);
  }

  /** Returns the headings and then the rows, a line each. */
  public List<String> lines() {
    return rows.stream().map(this::line).toList();
  }

  @Override
  public String toString() {
    return String.join("\n", lines());
  }

  private String line(String[] row) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < row.length; i++) {
      String padding = " ".repeat(widths[i] - row[i].length());
      line.append("  ").append(rightAligned[i] ? padding + row[i] : row[i] + padding);
    }
    return line.toString().stripTrailing();
  }

  private static String text(Object cell) {
    return cell instanceof Number number
        ? Text.count(number.longValue())
        : Terminal.safe(cell.toString());
  }
}
