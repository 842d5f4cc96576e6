package dev.sluice.benchmarks.pub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.formats.input.InputFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.zip.GZIPInputStream;

/** The flights table of nycflights13, which has no quotes, written out at any length. */
final class Flights {
  private final List<String> names;
  private final List<String> rows;

  /** Reads the table from gzipped CSV. */
  Flights(Path file) throws IOException {
    try (InputStream packed = Files.newInputStream(file);
        InputStream text = new GZIPInputStream(packed)) {
      List<String> lines = new String(text.readAllBytes(), UTF_8).lines().toList();
      names = cells(lines.get(0));
      rows = lines.subList(1, lines.size());
    }
  }

  int size() {
    return rows.size();
  }

  void write(Path file, InputFormat format, int count) throws IOException {
    boolean csv = format == InputFormat.CSV;
    List<String> lines = csv ? rows : rows.stream().map(this::json).toList();
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write(csv ? String.join(",", names) + "\n" : "");
      for (int i = 0; i < count; i++) {
        out.append(lines.get(i % lines.size())).append('\n');
      }
    }
  }

  /** Returns the sum of a column of integers over the rows that {@link #write} writes. */
  long sum(String name, int count) {
    int column = names.indexOf(name);
    long sum = 0;
    for (int i = 0; i < rows.size(); i++) {
      String cell = cells(rows.get(i)).get(column);
      int repeats = count / rows.size() + (i < count % rows.size() ? 1 : 0);
      sum += cell.equals("NA") ? 0 : Long.parseLong(cell) * repeats;
    }
    return sum;
  }

  private String json(String row) {
    StringJoiner object = new StringJoiner(",", "{", "}");
    List<String> cells = cells(row);
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      if (!cell.equals("NA")) {
        boolean number = cell.chars().allMatch(c -> c == '-' || Character.isDigit(c));
        object.add('"' + names.get(i) + "\":" + (number ? cell : '"' + cell + '"'));
      }
    }
    return object.toString();
  }

  private static List<String> cells(String line) {
    return List.of(line.split(",", -1));
  }
}
