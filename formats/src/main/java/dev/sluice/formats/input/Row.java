package dev.sluice.formats.input;

import java.util.ArrayList;
import java.util.List;

/** A cursor on one row of a {@link Block}. */
final class Row {
  private Block block = new Block();
  private int index;
  private int first;
  private int size;

  Row moveTo(Block newBlock, int newIndex) {
    block = newBlock;
    index = newIndex;
    first = block.firstCells[index];
    size = block.firstCells[index + 1] - first;
    return this;
  }

  /** Returns the row's place in its block. */
  int index() {
    return index;
  }

  /** Returns the line on which the row starts. */
  long line() {
    return block.line(index);
  }

  /** Returns the line on which the row ends. */
  long lastLine() {
    char[] chars = chars();
    long last = line();
    for (int i = start(0); i < end(size - 1); i++) {
      if (chars[i] == '\r' || (chars[i] == '\n' && (i == start(0) || chars[i - 1] != '\r'))) {
        last++;
      }
    }
    return last;
  }

  int size() {
    return size;
  }

  /** Returns the number of cells up to the last that is not empty, of which there is one. */
  int filledSize() {
    return block.filledSize(index);
  }

  char[] chars() {
    return block.chars;
  }

  int start(int cell) {
    return block.bounds[first + cell];
  }

  int end(int cell) {
    return block.end(first + cell);
  }

  int length(int cell) {
    return end(cell) - start(cell);
  }

  /** Returns the number of characters in all the cells. */
  int length() {
    return start(size) - start(0) - size;
  }

  boolean isQuoted(int cell) {
    return block.quoted[first + cell];
  }

  /** Returns whether the row starts as a comment does. */
  boolean startsWithHash() {
    return length(0) > 0 && chars()[start(0)] == '#' && !isQuoted(0);
  }

  /** Returns whether a cell starts with a digit, perhaps after a sign or a point. */
  boolean startsAsNumber(int cell) {
    char[] chars = chars();
    int at = start(cell);
    int end = end(cell);
    if (at + 1 < end && (chars[at] == '-' || chars[at] == '+' || chars[at] == '.')) {
      at++;
    }
    return at < end && chars[at] >= '0' && chars[at] <= '9';
  }

  /** Returns whether a blank follows one of the row's delimiters. */
  boolean isPadded() {
    return block.isPadded(index);
  }

  String cell(int cell) {
    return new String(chars(), start(cell), length(cell));
  }

  List<String> cells() {
    List<String> cells = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      cells.add(cell(i));
    }
    return cells;
  }

  boolean cellEquals(int cell, String text) {
    if (length(cell) != text.length()) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (chars()[start(cell) + i] != text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  static boolean isBlank(char c) {
    return c <= ' ' || c == '\u00A0' || c == '\uFEFF';
  }
}
