package dev.sluice.formats.input;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Has FastCSV parse rows, and lays their cells in a {@link Block}. */
final class ParsedRows extends CsvCallbackHandler<ParsedRows> {
  private static final int MAX_ROW_CHARS = 8 << 20;

  private final Separator separator;
  private final Reader text;
  private @Nullable Iterator<ParsedRows> parser;
  private Block block = new Block();
  private int endCell;
  private long line;
  private boolean padded;
  private boolean quoteAfterBlank;

  // With wide gaps: whether the next word, if only one space comes first, joins the last cell.
  private boolean cellIsOpen;

  ParsedRows(Separator separator, Reader text) {
    this.separator = separator;
    this.text = text;
  }

  /** Parses one row as the open row of a block. Returns false at the end. */
  boolean parse(Block into) throws IOException {
    block = into;
    if (parser == null) {
      parser = start();
    }
    try {
      if (!parser.hasNext()) {
        return false;
      }
      parser.next();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      throw e.getCause() instanceof RuntimeException thrownByText ? thrownByText : e;
    }
    return true;
  }

  void closeRow(long rowLine) {
    block.closeRow(endCell, rowLine, padded);
  }

  /** Returns the line of the parser's text on which the last row began. */
  long line() {
    return line;
  }

  boolean sawQuoteAfterBlank() {
    return quoteAfterBlank;
  }

  private Iterator<ParsedRows> start() {
    return CsvReader.builder()
        .fieldSeparator(separator.delimiter())
        .quoteCharacter(separator.quote())
        .trimWhitespacesAroundQuotes(separator.paddedQuotes())
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .maxBufferSize(MAX_ROW_CHARS)
        .build(this, text)
        .iterator();
  }

  @Override
  protected void beginRecord(long startingLineNumber) {
    line = startingLineNumber;
    endCell = block.cellCount();
    padded = false;
    cellIsOpen = false;
  }

  @Override
  protected void addField(char[] buffer, int offset, int length, boolean inQuotes) {
    int from = offset;
    int to = offset + length;
    if (!inQuotes) {
      while (from < to && Row.isBlank(buffer[from])) {
        from++;
        padded |= getFieldCount() > 0;
        quoteAfterBlank |= from < to && buffer[from] == separator.quote();
      }
      while (from < to && Row.isBlank(buffer[to - 1])) {
        to--;
      }
      if (from == to && separator.isAligned()) {
        cellIsOpen = false;
        return;
      }
    }
    addCell(buffer, from, to - from, inQuotes);
  }

  private void addCell(char[] buffer, int from, int length, boolean inQuotes) {
    int at = block.bounds[endCell];
    if (at + length - block.bounds[block.cellCount()] - getFieldCount() >= MAX_ROW_CHARS
        || getFieldCount() == Block.MAX_ROW_CELLS) {
      throw new CsvParseException("The maximum size of a row is exceeded");
    }
    block.makeRoom(at + length + 1, endCell + 1);
    if (cellIsOpen && !inQuotes) {
      endCell--;
    }
    cellIsOpen = separator.wideGaps() && !inQuotes;
    System.arraycopy(buffer, from, block.chars, at, length);
    block.quoted[endCell] = inQuotes;
    block.chars[at + length] = ' ';
    block.bounds[++endCell] = at + length + 1;
  }

  @Override
  protected void setComment(char[] buffer, int offset, int length) {
    throw new IllegalStateException("the parser is not asked to find comments");
  }

  @Override
  protected void setEmpty() {}

  /** The parser would pass over an empty row and take the next line, which may be a plain one. */
  @Override
  protected RecordType getRecordType() {
    return RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return endCell - block.cellCount();
  }

  @Override
  protected ParsedRows buildRecord() {
    return this;
  }
}
