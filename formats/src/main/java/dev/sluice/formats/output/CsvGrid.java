package dev.sluice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Prints CSV. A field that the header lacks starts a second table, so that no value is lost. */
final class CsvGrid implements Grid {
  private static final String FORMULA_STARTS = "=+-@\t\r\n＝＋－＠";
  private static final Pattern META_NAME = Pattern.compile("@[a-z_]+");

  private final CsvWriter csv;
  private final Consumer<String> notices;
  private int headerWidth;

  CsvGrid(OutputStream out, Consumer<String> notices) {
    this.csv =
        CsvWriter.builder()
            .quoteStrategy(new LoneEmptyCell())
            .lineDelimiter(LineDelimiter.LF)
            .build(out, UTF_8);
    this.notices = notices;
  }

  @Override
  public void print(List<String> names, List<@Nullable Object[]> rows) throws IOException {
    try {
      if (names.size() > headerWidth) {
        printHeader(names);
      }
      String[] texts = new String[names.size()];
      for (@Nullable Object[] cells : rows) {
        for (int i = 0; i < texts.length; i++) {
          texts[i] = text(cells[i]);
        }
        csv.writeRecord(texts);
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public void flush() throws IOException {
    csv.flush();
  }

  private void printHeader(List<String> names) {
    if (headerWidth > 0) {
      notices.accept(
          "'"
              + String.join("', '", names.subList(headerWidth, names.size()))
              + "' first came after the CSV header, so an empty line and a longer header follow;"
              + " --format json needs no header");
      csv.writeRecord(List.of());
    }
    csv.writeRecord(
        names.stream().map(name -> META_NAME.matcher(name).matches() ? name : text(name)).toList());
    headerWidth = names.size();
  }

  /** Quotes an empty cell if it is its row's only one: readers pass over an empty line. */
  private final class LoneEmptyCell implements QuoteStrategy {
    @Override
    public boolean quoteEmpty(int line, int column) {
      return headerWidth == 1;
    }
  }

  private static String text(@Nullable Object value) {
    if (value == null) {
      return "";
    }
    String text = JsonValues.text(value);
    return value instanceof Number || !isFormula(text) ? text : "'" + text;
  }

  private static boolean isFormula(String text) {
    int first = 0;
    while (first < text.length() && text.charAt(first) == ' ') {
      first++;
    }
    return first < text.length() && FORMULA_STARTS.indexOf(text.charAt(first)) >= 0;
  }
}
