package dev.sluice.formats.input;

import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;

/**
 * The fast path for the commonest line of a table, whose cells have no blanks to cut, and no quotes
 * but a pair round the whole cell. FastCSV reads all of these too, and whatever this declines,
 * which it takes from this {@link Reader}: one line at a time, so that it never runs ahead.
 *
 * <p>It is quicker since it copies a line at once, and makes no call for a cell.
 */
final class PlainLines extends Reader {
  private static final int FIRST_CHARS = 1 << 9;
  private static final int MAX_CHARS = 1 << 16;
  private static final int DECLINED = -1;

  // No character from the one up to the other is a blank, a quote or a line's end.
  private static final char FIRST_ORDINARY = '(';
  private static final char NO_BREAK_SPACE = '\u00A0';

  private final char delimiter;
  private final char quote;
  private final Reader in;

  // Whole lines lie between the position and wholeEnd, if that is the greater.
  private char[] text = new char[FIRST_CHARS];
  private int position;
  private int wholeEnd;
  private int end;
  private boolean ended;
  private boolean afterReturn;
  private long line;

  PlainLines(Separator separator, Reader in, long firstLine) {
    this.in = in;
    line = firstLine;
    quote = separator.quote();
    delimiter = separator.delimiter();
  }

  /** Returns whether a table that is split so is likely to have plain lines. */
  static boolean suit(Separator separator) {
    return !separator.isAligned() && !separator.paddedQuotes();
  }

  /** Returns the number of the next line. */
  long line() {
    return line;
  }

  /** Waits until the next line has begun, and returns false if there is none. */
  boolean awaitLine() throws IOException {
    skipLineFeed();
    while (position >= wholeEnd && end - position < MAX_CHARS && fill()) {
      skipLineFeed();
    }
    return position < end;
  }

  /** Adds the next line to a block if it is at hand and plain, and returns whether it was. */
  boolean addLine(Block block) {
    skipLineFeed();
    if (position >= wholeEnd) {
      return false;
    }
    int most = wholeEnd - position;
    block.makeRoom(block.bounds[block.cellCount()] + most, block.cellCount() + most);
    int lineEnd = split(block);
    if (lineEnd == DECLINED) {
      return false;
    }
    position = lineEnd + 1;
    afterReturn = text[lineEnd] == '\r';
    line++;
    return true;
  }

  /** Reads no further than to the end of a line. */
  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (position == end && !fill()) {
      return -1;
    }
    int limit = Math.min(end, position + length);
    int at = position;
    while (at < limit - 1 && !endsLine(text[at])) {
      at++;
    }
    int count = at + 1 - position;
    if (endsLine(text[at]) && !(afterReturn && count == 1 && text[at] == '\n')) {
      line++;
    }
    afterReturn = text[at] == '\r';
    System.arraycopy(text, position, into, offset, count);
    position += count;
    return count;
  }

  /** Does nothing: the text is not this reader's to end. */
  @Override
  public void close() {}

  /** Closes a row in the block, and returns where its line ends, unless it declines. */
  private int split(Block block) {
    char[] chars = text;
    int[] bounds = block.bounds;
    int cell = block.cellCount();
    int copied = position;
    // What is added to a place in the text to give its place in the block.
    int shift = bounds[cell] - position;
    for (int at = position; at < wholeEnd; at++) {
      char c = chars[at];
      if (c == delimiter) {
        bounds[++cell] = at + shift + 1;
        continue;
      } else if (c >= FIRST_ORDINARY && c < NO_BREAK_SPACE) {
        continue;
      }
      boolean startsCell = at + shift == bounds[cell];
      if (endsLine(c)) {
        System.arraycopy(chars, copied, block.chars, copied + shift, at - copied);
        block.chars[at + shift] = ' ';
        bounds[cell + 1] = at + shift + 1;
        return close(block, cell + 1, at);
      } else if (c == quote && startsCell) {
        int close = closingQuote(at);
        if (close == DECLINED) {
          break;
        }
        System.arraycopy(chars, copied, block.chars, copied + shift, at - copied);
        System.arraycopy(chars, at + 1, block.chars, at + shift, close - at - 1);
        block.quoted[cell] = true;
        shift -= 2;
        copied = close + 1;
        at = close;
      } else if (Row.isBlank(c) && (startsCell || endsCell(at + 1))) {
        break;
      }
    }
    return close(block, cell + 1, DECLINED);
  }

  private int close(Block block, int endCell, int lineEnd) {
    if (lineEnd == DECLINED || endCell - block.cellCount() > Block.MAX_ROW_CELLS) {
      block.dropOpenRow(endCell);
      return DECLINED;
    }
    block.closeRow(endCell, line, false);
    return lineEnd;
  }

  private int closingQuote(int open) {
    int at = open + 1;
    while (text[at] != quote && !endsLine(text[at])) {
      at++;
    }
    return text[at] == quote && endsCell(at + 1) ? at : DECLINED;
  }

  private boolean endsCell(int at) {
    return text[at] == delimiter || endsLine(text[at]);
  }

  private static boolean endsLine(char c) {
    return c == '\n' || c == '\r';
  }

  private void skipLineFeed() {
    if (afterReturn && position < end) {
      position += text[position] == '\n' ? 1 : 0;
      afterReturn = false;
    }
  }

  /** Reads on, after what is left, in which no line ends. Returns false at the end. */
  private boolean fill() throws IOException {
    int left = end - position;
    if (position > 0) {
      System.arraycopy(text, position, text, 0, left);
    }
    if (end == text.length && end < MAX_CHARS) {
      text = Arrays.copyOf(text, 2 * end);
    }
    position = 0;
    int count = ended ? -1 : in.read(text, left, text.length - left);
    ended = count < 0;
    end = left + Math.max(0, count);
    int at = end;
    while (at > left && !endsLine(text[at - 1])) {
      at--;
    }
    wholeEnd = at > left ? at : 0;
    return !ended;
  }
}
