package dev.sluice.predicate.query;

import org.antlr.v4.runtime.Token;

/** Refuses a query, with the place, the cause and, if one is known, the cure. */
public final class QueryException extends IllegalArgumentException {
  private static final int MAX_SHOWN_CHARS = 40;

  private final int line;
  private final int column;
  private final String reason;

  QueryException(int line, int column, String reason) {
    super("line " + line + ", column " + column + ": " + reason);
    this.line = line;
    this.column = column;
    this.reason = reason;
  }

  QueryException(Token at, String reason) {
    this(at.getLine(), at.getCharPositionInLine() + 1, reason);
  }

  /** Places a fault at an offset into what a quoted token holds. */
  static QueryException inside(Token quoted, int offset, String reason) {
    String text = quoted.getText();
    int end = 1;
    for (int i = 0; i < offset && end < text.length() - 1; i++) {
      end += text.charAt(end) == text.charAt(0) ? 2 : 1;
    }
    int lineStart = text.lastIndexOf('\n', end - 1) + 1;
    return new QueryException(
        quoted.getLine() + (int) text.substring(0, end).chars().filter(c -> c == '\n').count(),
        (lineStart == 0 ? quoted.getCharPositionInLine() : 0)
            + text.codePointCount(lineStart, end)
            + 1,
        reason);
  }

  /** Cuts a piece of the query to one short line, for a message. */
  static String shown(String text) {
    int[] points =
        text.codePoints()
            .limit(MAX_SHOWN_CHARS + 1)
            .map(c -> Character.isISOControl(c) ? ' ' : c)
            .toArray();
    return points.length > MAX_SHOWN_CHARS
        ? new String(points, 0, MAX_SHOWN_CHARS) + "..."
        : new String(points, 0, points.length);
  }

  /** Returns the line of the fault, from 1. */
  public int line() {
    return line;
  }

  /** Returns the column of the fault, from 1, in code points. */
  public int column() {
    return column;
  }

  /** Returns the cause and the cure, without the place. */
  public String reason() {
    return reason;
  }
}
