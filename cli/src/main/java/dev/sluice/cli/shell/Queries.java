package dev.sluice.cli.shell;

import dev.sluice.client.QueryException;
import dev.sluice.formats.output.Terminal;
import dev.sluice.proto.Protocol;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Queries and where they were typed, so that a broker's refusal can point at the place. */
public final class Queries {
  /** How many characters of a long line are shown on each side of a fault. */
  private static final int CONTEXT = 60;

  private final List<String> texts;
  private final int[] lineNumbers;
  private final @Nullable Path file;

  private Queries(List<String> texts, int[] lineNumbers, @Nullable Path file) {
    this.texts = texts;
    this.lineNumbers = lineNumbers;
    this.file = file;
  }

  /** Takes one query from the command line. */
  public static Queries of(String sql) {
    return new Queries(List.of(sql), new int[] {1}, null);
  }

  /** Reads a query from each line of a file that is neither blank nor a comment. */
  public static Queries read(Path file) {
    List<String> lines = TextFile.lines(file);
    List<String> texts = new ArrayList<>(lines.size());
    int[] numbers = new int[lines.size()];
    for (int i = 0; i < numbers.length; i++) {
      String line = lines.get(i);
      if (isQuery(line)) {
        if (line.length() > Protocol.MAX_QUERY_CHARS) {
          throw CommandFailure.badInput(
              "%s:%d: the query has more than %s characters; split it up"
                  .formatted(file, i + 1, Text.count(Protocol.MAX_QUERY_CHARS)));
        }
        numbers[texts.size()] = i + 1;
        texts.add(line);
      }
    }
    if (texts.isEmpty()) {
      throw CommandFailure.badInput(file + " holds no query");
    }
    return new Queries(List.copyOf(texts), numbers, file);
  }

  /** Returns the queries' SQL. */
  public List<String> texts() {
    return texts;
  }

  /** Returns whether the queries came from a file, so that their rows carry {@code @query}. */
  public boolean areNumbered() {
    return file != null;
  }

  /** Returns the line, from 1, of the query at an index of {@link #texts}. */
  public int lineNumber(int index) {
    return lineNumbers[index];
  }

  /** Returns a refusal with its place, and under it the line with that place marked. */
  public CommandFailure locate(QueryException refusal) {
    int index = texts.size() == 1 ? 0 : refusal.query() - 1;
    if (index < 0 || index >= texts.size()) {
      return CommandFailure.badInput(file + ": " + refusal.reason());
    }
    String place = file == null ? "" : file + ":" + lineNumbers[index] + ":";
    if (refusal.line() == 0 || refusal.column() == 0) {
      return CommandFailure.badInput((place + " " + refusal.reason()).strip());
    }
    place += (file == null ? "line " + refusal.line() + ", column " : "") + refusal.column();
    String line = texts.get(index).lines().skip(refusal.line() - 1).findFirst().orElse("");
    return CommandFailure.badInput(
        place + ": " + refusal.reason() + "\n" + mark(line, refusal.column()));
  }

  private static String mark(String line, int column) {
    int[] points = line.replace('\t', ' ').codePoints().toArray();
    int at = Math.min(column - 1, points.length);
    int from = Math.max(0, at - CONTEXT);
    int to = Math.min(points.length, at + CONTEXT);
    String before =
        (from > 0 ? "  ..." : "  ") + Terminal.safe(new String(points, from, at - from));
    String after = new String(points, at, to - at) + (to < points.length ? "..." : "");
    return before + after + "\n" + " ".repeat(before.codePointCount(0, before.length())) + "^";
  }

  private static boolean isQuery(String line) {
    return !line.isBlank() && !line.stripLeading().startsWith("--");
  }
}
