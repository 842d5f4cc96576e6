package dev.sluice.formats.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/**
 * Splits text into rows, passing over empty ones. {@link PlainLines} takes the lines that it can,
 * and FastCSV the rest. What is no CSV throws {@link CsvParseException}, and ends the splitter.
 */
final class Splitter {
  private final @Nullable PlainLines plain;
  private final ParsedRows parsed;
  private final long linesBefore;
  private long parsedLine;

  Splitter(Separator separator, Reader text, long firstLine) {
    linesBefore = firstLine - 1;
    plain = PlainLines.suit(separator) ? new PlainLines(separator, text, firstLine) : null;
    parsed = new ParsedRows(separator, plain == null ? text : plain);
  }

  /** Adds the next row to a block, waiting for it if need be. Returns false at the end. */
  boolean addRow(Block block) throws IOException {
    for (int size = block.size(); block.size() == size; ) {
      if (plain != null && !plain.awaitLine()) {
        return false;
      } else if (plain == null || !plain.addLine(block)) {
        parsedLine = plain == null ? 0 : plain.line();
        if (!parsed.parse(block)) {
          return false;
        }
        parsed.closeRow(parsedLine());
      }
    }
    return true;
  }

  /** Fills a block as far as that needs no more text and can meet no fault. */
  void addRowsAtHand(Block block) {
    boolean more = true;
    while (more && plain != null && !block.isFull()) {
      more = plain.addLine(block);
    }
  }

  /** Returns the line on which the row starts that FastCSV last took, or failed at. */
  long parsedLine() {
    return plain == null ? linesBefore + parsed.line() : parsedLine;
  }

  /** Returns whether any cell so far had blanks before an opening quote. */
  boolean sawQuoteAfterBlank() {
    return parsed.sawQuoteAfterBlank();
  }
}
