package dev.sluice.formats.input;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.Reader;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The row that FastCSV has just parsed, as ranges of one reused array. Blanks round a cell are cut,
 * unless they lie inside its quotes.
 */
final class Row extends CsvCallbackHandler<Row> {
  /** Stands for a cell that is more than plain digits, and needs a closer look. */
  static final long NO_INTEGER = Long.MIN_VALUE;

  private static final int MAX_INTEGER_CHARS = 18;
  private static final int MAX_CHARS = 8 << 20;
  private static final int MAX_CELLS = 1 << 15;

  private final Separator separator;
  private final boolean aligned;
  private final boolean wideGaps;
  private char[] chars = new char[1024];
  private int[] bounds = new int[65];
  private long[] integers = new long[64];
  private boolean[] quoted = new boolean[64];
  private int size;
  private int filledSize;
  private long linesBefore;
  private long line;
  private boolean quoteAfterBlank;
  private boolean padded;

  // With wide gaps: whether the next word, if only one space comes first, joins the last cell.
  private boolean cellIsOpen;

  Row(Separator separator) {
    this.separator = separator;
    this.aligned = separator.isAligned();
    this.wideGaps = separator.wideGaps();
  }

  /** Starts a parser that refills this row at each step, passing over empty lines. */
  Iterator<Row> parse(Reader text, long firstLine) {
    linesBefore = firstLine - 1;
    return CsvReader.builder()
        .fieldSeparator(separator.delimiter())
        .trimWhitespacesAroundQuotes(separator.paddedQuotes())
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .maxBufferSize(MAX_CHARS)
        .build(this, text)
        .iterator();
  }

  /** Returns the line on which the row starts. */
  long line() {
    return line;
  }

  /** Returns the line on which the row ends. */
  long lastLine() {
    long last = line;
    for (int i = 0; i < length(); i++) {
      if (chars[i] == '\r' || (chars[i] == '\n' && (i == 0 || chars[i - 1] != '\r'))) {
        last++;
      }
    }
    return last;
  }

  int size() {
    return size;
  }

  /** Returns the number of cells up to the last that is not empty. */
  int filledSize() {
    return filledSize;
  }

  char[] chars() {
    return chars;
  }

  int start(int cell) {
    return bounds[cell];
  }

  int end(int cell) {
    return bounds[cell + 1];
  }

  /** Returns the number of characters in all the cells. */
  int length() {
    return bounds[size];
  }

  /** Returns the value of a cell that is a plain integer, and otherwise {@link #NO_INTEGER}. */
  long integer(int cell) {
    return integers[cell];
  }

  boolean isQuoted(int cell) {
    return quoted[cell];
  }

  /** Returns whether the row starts as a comment does. */
  boolean startsWithHash() {
    return filledSize > 0 && end(0) > 0 && chars[0] == '#' && !quoted[0];
  }

  /** Returns whether a cell starts with a digit, perhaps after a sign or a point. */
  boolean startsAsNumber(int cell) {
    int at = start(cell);
    if (at + 1 < end(cell) && (chars[at] == '-' || chars[at] == '+' || chars[at] == '.')) {
      at++;
    }
    return at < end(cell) && chars[at] >= '0' && chars[at] <= '9';
  }

  /** Returns whether a blank follows one of the row's delimiters. */
  boolean isPadded() {
    return padded;
  }

  /** Returns whether any cell so far had blanks before an opening quote. */
  boolean sawQuoteAfterBlank() {
    return quoteAfterBlank;
  }

  String cell(int cell) {
    return new String(chars, start(cell), end(cell) - start(cell));
  }

  List<String> cells() {
    return IntStream.range(0, size).mapToObj(this::cell).toList();
  }

  boolean cellEquals(int cell, String text) {
    int length = end(cell) - start(cell);
    if (length != text.length()) {
      return false;
    }
    for (int i = 0; i < length; i++) {
      if (chars[start(cell) + i] != text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  static boolean isBlank(char c) {
    return c <= ' ' || c == '\u00A0' || c == '\uFEFF';
  }

  @Override
  protected void beginRecord(long startingLineNumber) {
    line = linesBefore + startingLineNumber;
    size = 0;
    filledSize = 0;
    padded = false;
    cellIsOpen = false;
  }

  /** Most cells are bare, and many are integers, whose value is had in the one pass that copies. */
  @Override
  protected void addField(char[] buffer, int offset, int length, boolean inQuotes) {
    int cell = size;
    int at = bounds[cell];
    char[] into = chars;
    if (inQuotes
        || wideGaps
        || length == 0
        || cell == quoted.length
        || at + length > into.length
        || isBlank(buffer[offset])
        || isBlank(buffer[offset + length - 1])) {
      addAny(buffer, offset, length, inQuotes);
      return;
    }
    char first = buffer[offset];
    long value = NO_INTEGER;
    if (first > '9' || length > MAX_INTEGER_CHARS) {
      System.arraycopy(buffer, offset, into, at, length);
    } else {
      boolean negative = first == '-' && length > 1;
      into[at] = first;
      long digits = negative ? 0 : first - '0';
      // Turns negative at a character that is no digit, or at a leading zero.
      int outside = negative ? 0 : first - (length > 1 ? '1' : '0');
      for (int i = 1; i < length; i++) {
        char c = buffer[offset + i];
        into[at + i] = c;
        digits = 10 * digits + (c - '0');
        outside |= (c - '0') | ('9' - c);
      }
      value = outside < 0 ? NO_INTEGER : negative ? -digits : digits;
    }
    integers[cell] = value;
    quoted[cell] = false;
    bounds[cell + 1] = at + length;
    size = cell + 1;
    filledSize = cell + 1;
  }

  private void addAny(char[] buffer, int offset, int length, boolean inQuotes) {
    int from = offset;
    int to = offset + length;
    if (!inQuotes) {
      while (from < to && isBlank(buffer[from])) {
        from++;
        padded |= size > 0;
        quoteAfterBlank |= from < to && buffer[from] == '"';
      }
      while (from < to && isBlank(buffer[to - 1])) {
        to--;
      }
      if (aligned && from == to) {
        cellIsOpen = false;
        return;
      }
    }
    int at = bounds[size];
    if (size == quoted.length || at + to - from >= chars.length) {
      grow(at + to - from + 1);
    }
    char[] into = chars;
    if (cellIsOpen && !inQuotes) {
      into[at++] = ' ';
      size--;
    }
    cellIsOpen = wideGaps && !inQuotes;
    System.arraycopy(buffer, from, into, at, to - from);
    integers[size] = NO_INTEGER;
    quoted[size] = inQuotes;
    bounds[++size] = at + to - from;
    if (from < to) {
      filledSize = size;
    }
  }

  private void grow(int neededChars) {
    if (neededChars > MAX_CHARS || size == MAX_CELLS) {
      throw new CsvParseException("The maximum size of a row is exceeded");
    } else if (neededChars > chars.length) {
      chars = Arrays.copyOf(chars, 2 * neededChars);
    }
    if (size == quoted.length) {
      quoted = Arrays.copyOf(quoted, 2 * size);
      integers = Arrays.copyOf(integers, 2 * size);
      bounds = Arrays.copyOf(bounds, 2 * size + 1);
    }
  }

  @Override
  protected void setComment(char[] buffer, int offset, int length) {
    throw new IllegalStateException("the parser is not asked to find comments");
  }

  @Override
  protected void setEmpty() {}

  @Override
  protected RecordType getRecordType() {
    return filledSize == 0 ? RecordType.EMPTY : RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return size;
  }

  @Override
  protected Row buildRecord() {
    return this;
  }
}
