package dev.sluice.formats.input;

import dev.sluice.readings.Kind;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link Block}, as kinds and words.
 *
 * <p>This is the fast path for the commonest cells: digits, perhaps with a minus and a fraction,
 * and bare text. {@link Cell} reads all of these too, and whatever this leaves {@link #UNREAD}.
 * Going down a column keeps each loop small, so that it is compiled early, and its branches
 * regular.
 */
final class Strip {
  /** Stands, among the codes of {@link Kind}, for a cell that needs a closer look. */
  static final byte UNREAD = -1;

  static final byte ABSENT = Kind.ABSENT.code();
  static final byte INTEGER = Kind.INTEGER.code();
  static final byte DOUBLE = Kind.DOUBLE.code();
  static final byte TEXT = Kind.TEXT.code();

  /** Stands for the mark where numbers have no fraction. */
  static final int NO_MARK = -1;

  private static final int MAX_CHARS = 18;

  byte[] kinds = new byte[1];
  long[] words = new long[1];

  private int unread;
  private int absent;

  /** Returns whether the last read left any cell {@link #UNREAD}. */
  boolean anyUnread() {
    return unread > 0;
  }

  /** Returns how many cells the last read found empty. */
  int emptyCount() {
    return absent;
  }

  /** Reads integers, and numbers whose fraction follows a mark if one is given. */
  void readNumbers(Block block, int column, @Nullable DecimalMark mark) {
    start(block);
    int fraction = mark == null ? NO_MARK : mark.fraction;
    int[] firstCells = block.firstCells;
    int[] bounds = block.bounds;
    for (int row = 0; row < block.size(); row++) {
      int cell = firstCells[row] + column;
      if (cell >= firstCells[row + 1] || bounds[cell] == block.end(cell)) {
        setEmpty(row);
      } else if (!readNumber(row, block.chars, bounds[cell], block.end(cell), fraction)) {
        setUnread(row);
      }
    }
  }

  /** Finds the cells that are text, and gives them no word. */
  void findTexts(Block block, int column) {
    start(block);
    int[] firstCells = block.firstCells;
    int[] bounds = block.bounds;
    for (int row = 0; row < block.size(); row++) {
      int cell = firstCells[row] + column;
      if (cell >= firstCells[row + 1] || bounds[cell] == block.end(cell)) {
        setEmpty(row);
      } else if (Row.isBlank(block.chars[bounds[cell]])) {
        setUnread(row);
      } else {
        kinds[row] = TEXT;
      }
    }
  }

  void set(int row, Kind kind, long word) {
    kinds[row] = kind.code();
    words[row] = word;
  }

  /** Returns the first row in a range that has a value, or else the range's end. */
  int firstValue(int from, int to) {
    int row = from;
    while (row < to && kinds[row] == ABSENT) {
      row++;
    }
    return row;
  }

  /**
   * Reads a cell that is not empty, and returns whether it is a number. The loops stop at the
   * character after the cell, since a counted one costs more to enter than a few digits do to read.
   */
  boolean readNumber(int row, char[] text, int from, int to, int fraction) {
    // All ones or none, since a branch on the sign would often be guessed wrong.
    int minus = ((text[from] ^ '-') - 1) >> 31;
    int start = from - minus;
    int at = start;
    long digits = 0;
    for (char digit; (digit = (char) (text[at] - '0')) <= 9; at++) {
      digits = 10 * digits + digit;
    }
    if (at != to) {
      return at < to && text[at] == fraction && readFraction(row, text, from, at, to, digits);
    }
    kinds[row] = INTEGER;
    words[row] = (digits ^ minus) - minus;
    return start < to && to - from <= MAX_CHARS && (text[from] != '0' || to - from == 1);
  }

  private boolean readFraction(int row, char[] text, int from, int markAt, int to, long whole) {
    int at = markAt + 1;
    long digits = whole;
    for (char digit; (digit = (char) (text[at] - '0')) <= 9; at++) {
      digits = 10 * digits + digit;
    }
    boolean negative = text[from] == '-';
    int digitCount = to - from - (negative ? 2 : 1);
    if (at != to || digitCount == 0 || digitCount > Numeral.MAX_EXACT_DIGITS) {
      return false;
    }
    double size = Numeral.exact(digits, markAt + 1 - to);
    kinds[row] = DOUBLE;
    words[row] = Double.doubleToRawLongBits(negative ? -size : size);
    return true;
  }

  private void start(Block block) {
    if (kinds.length < block.size()) {
      kinds = new byte[2 * block.size()];
      words = new long[kinds.length];
    }
    unread = 0;
    absent = 0;
  }

  private void setEmpty(int row) {
    kinds[row] = ABSENT;
    words[row] = 0;
    absent++;
  }

  private void setUnread(int row) {
    kinds[row] = UNREAD;
    unread++;
  }
}
