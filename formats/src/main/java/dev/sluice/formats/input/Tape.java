package dev.sluice.formats.input;

import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;

/**
 * The text that a parser reads. A parser that meets a bad line has read past it and cannot go on,
 * so where bad lines are to be skipped, the tape keeps all text from a mark. The line can then be
 * copied out, and a new parser started after it.
 */
final class Tape extends Reader {
  private static final int READ_CHARS = 1 << 13;

  private final Reader in;
  private final boolean keeping;

  // mark <= position <= end, unless the mark has been moved past the parser, before a restart.
  private char[] chars = new char[2 * READ_CHARS];
  private int mark;
  private int position;
  private int end;
  private long markLine = 1;
  private long markOffset;
  private boolean afterReturn;
  private boolean started;
  private volatile boolean damaged;

  Tape(Reader in, boolean keeping) {
    this.in = in;
    this.keeping = keeping;
  }

  /** Returns whether any text so far held {@link Encoding#UNREADABLE}. */
  boolean damaged() {
    return damaged;
  }

  /** Returns the number of the mark's line. */
  long line() {
    return markLine;
  }

  /** Returns how many characters lie before the mark. */
  long offset() {
    return markOffset;
  }

  /** Makes reading go on from the mark. */
  void restart() throws IOException {
    finishLineEnding();
    position = mark;
  }

  /** Moves the mark on to the start of a line, and returns the text passed, if it is wanted. */
  String toLine(long line, boolean wanted) throws IOException {
    StringBuilder passed = wanted ? new StringBuilder() : null;
    while (markLine < line && (mark < end || fill())) {
      char c = step();
      if (passed != null) {
        passed.append(c);
      }
    }
    return passed == null ? "" : passed.toString().replaceAll("\\A\n|[\r\n]+\\z", "");
  }

  /** Moves the mark on to an offset that has been read, and returns the text passed, if wanted. */
  String toOffset(long offset, boolean wanted) {
    int from = mark;
    while (markOffset < offset) {
      step();
    }
    return wanted ? new String(chars, from, mark - from) : "";
  }

  /** Returns whether the text ends at the mark, or goes on with {@code c} after a few blanks. */
  boolean endsOrStartsWith(char c, int mostBlanks) throws IOException {
    finishLineEnding();
    for (int ahead = 0; ahead <= mostBlanks; ahead++) {
      if (mark + ahead == end && !fill()) {
        return ahead == 0;
      } else if (chars[mark + ahead] != ' ' && chars[mark + ahead] != '\t') {
        return chars[mark + ahead] == c;
      }
    }
    return false;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (position == end && !keeping && started) {
      return fetch(into, offset, length);
    } else if (position == end && !fill()) {
      return -1;
    }
    int count = Math.min(length, end - position);
    System.arraycopy(chars, position, into, offset, count);
    position += count;
    return count;
  }

  /** Does nothing: a parser that is replaced must not end the text. */
  @Override
  public void close() {}

  /** Moves the mark past the second half of a CR LF, which a parser would count as a line. */
  private void finishLineEnding() throws IOException {
    if (afterReturn && (mark < end || fill()) && chars[mark] == '\n') {
      step();
    }
  }

  private char step() {
    char c = chars[mark++];
    markOffset++;
    if (c == '\r' || (c == '\n' && !afterReturn)) {
      markLine++;
    }
    afterReturn = c == '\r';
    return c;
  }

  private boolean fill() throws IOException {
    if (chars.length - end < READ_CHARS) {
      int kept = end - mark;
      char[] from = chars;
      chars = kept + READ_CHARS > chars.length / 2 ? Arrays.copyOf(from, 2 * from.length) : from;
      System.arraycopy(from, mark, chars, 0, kept);
      position = Math.max(0, position - mark);
      end = kept;
      mark = 0;
    }
    int count = fetch(chars, end, READ_CHARS);
    if (count < 0) {
      return false;
    }
    end += count;
    if (!started && chars[0] == '\uFEFF') {
      position = mark = 1;
    }
    started = true;
    return position < end || fill();
  }

  private int fetch(char[] into, int offset, int length) throws IOException {
    int count = in.read(into, offset, length);
    if (in instanceof LateEncoding text && text.isAscii()) {
      return count;
    }
    for (int i = offset; i < offset + count; i++) {
      if (into[i] == Encoding.UNREADABLE) {
        damaged = true;
      }
    }
    return count;
  }
}
