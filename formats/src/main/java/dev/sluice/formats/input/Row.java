package dev.sluice.formats.input;

import static dev.sluice.formats.input.PlainInteger.LANES;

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
  static final int MAX_CELLS = 1 << 15;

  private static final int MAX_CHARS = 8 << 20;

  private final Separator separator;
  private final boolean aligned;
  private final boolean wideGaps;
  private char[] chars = new char[1024];
  private int[] bounds = new int[65];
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
        .quoteCharacter(separator.quote())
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

  /**
   * Returns the value of a cell that is a plain integer, and otherwise {@link PlainInteger#NONE}.
   */
  long integer(int cell) {
    return PlainInteger.read(chars, bounds[cell], bounds[cell + 1]);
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

  /** Leaves the row without cells. */
  void clear(long newLine) {
    line = newLine;
    size = 0;
    filledSize = 0;
    padded = false;
    cellIsOpen = false;
  }

  @Override
  protected void beginRecord(long startingLineNumber) {
    clear(linesBefore + startingLineNumber);
  }

  /** Most cells are bare, and short enough that a call or a loop would cost more than the copy. */
  @Override
  protected void addField(char[] buffer, int offset, int length, boolean inQuotes) {
    int cell = size;
    int at = bounds[cell];
    char[] into = chars;
    if (inQuotes
        || wideGaps
        || length == 0
        || cell == quoted.length
        || at + length + LANES > into.length
        || isBlank(buffer[offset])
        || isBlank(buffer[offset + length - 1])) {
      addAny(buffer, offset, length, inQuotes);
      return;
    } else if (length <= LANES && offset + LANES <= buffer.length) {
      for (int i = 0; i < LANES; i++) {
        into[at + i] = buffer[offset + i];
      }
    } else {
      System.arraycopy(buffer, offset, into, at, length);
    }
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
        quoteAfterBlank |= from < to && buffer[from] == separator.quote();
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
    if (at + to - from >= MAX_CHARS || size == MAX_CELLS) {
      throw new CsvParseException("The maximum size of a row is exceeded");
    }
    makeRoom(at + to - from + 1, size + 1);
    char[] into = chars;
    if (cellIsOpen && !inQuotes) {
      into[at++] = ' ';
      size--;
    }
    cellIsOpen = wideGaps && !inQuotes;
    System.arraycopy(buffer, from, into, at, to - from);
    quoted[size] = inQuotes;
    bounds[++size] = at + to - from;
    if (from < to) {
      filledSize = size;
    }
  }

  private void makeRoom(int charCount, int cellCount) {
    if (charCount + LANES > chars.length) {
      chars = Arrays.copyOf(chars, 2 * charCount);
    }
    if (cellCount > quoted.length) {
      quoted = Arrays.copyOf(quoted, Math.min(2 * cellCount, MAX_CELLS));
      bounds = Arrays.copyOf(bounds, quoted.length + 1);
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

  /** Rows laid end to end, on their way from one thread to another. */
  static final class Block {
    private static final int FULL_ROWS = 2048;
    private static final int FULL_CHARS = 1 << 16;
    private static final int FULL_CELLS = 1 << 14;

    private final long[] lines = new long[FULL_ROWS];
    private final int[] sizes = new int[FULL_ROWS];
    private final int[] filledSizes = new int[FULL_ROWS];
    private final int[] ends = new int[FULL_CELLS + MAX_CELLS];
    private final boolean[] quoted = new boolean[ends.length];
    private char[] chars = new char[2 * FULL_CHARS];
    private int added;
    private int moved;

    // Where the next row is added, and after that where the next is moved from.
    private int cellAt;
    private int charAt;

    void clear() {
      added = moved = cellAt = charAt = 0;
    }

    boolean isFull() {
      return added == FULL_ROWS || charAt >= FULL_CHARS || cellAt >= FULL_CELLS;
    }

    void add(Row row) {
      if (charAt + row.length() > chars.length) {
        chars = Arrays.copyOf(chars, FULL_CHARS + row.length());
      }
      lines[added] = row.line;
      sizes[added] = row.size;
      filledSizes[added++] = row.filledSize;
      System.arraycopy(row.bounds, 1, ends, cellAt, row.size);
      System.arraycopy(row.quoted, 0, quoted, cellAt, row.size);
      System.arraycopy(row.chars, 0, chars, charAt, row.length());
      cellAt += row.size;
      charAt += row.length();
    }

    /** Refills a row with the next one, unless it returns false. */
    boolean moveInto(Row row) {
      if (moved == added) {
        return false;
      } else if (moved == 0) {
        cellAt = charAt = 0;
      }
      row.line = lines[moved];
      row.size = sizes[moved];
      row.filledSize = filledSizes[moved++];
      row.makeRoom(ends[cellAt + row.size - 1], row.size);
      System.arraycopy(ends, cellAt, row.bounds, 1, row.size);
      System.arraycopy(quoted, cellAt, row.quoted, 0, row.size);
      System.arraycopy(chars, charAt, row.chars, 0, row.length());
      cellAt += row.size;
      charAt += row.length();
      return true;
    }
  }
}
