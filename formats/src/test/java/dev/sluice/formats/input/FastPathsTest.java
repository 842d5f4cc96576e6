package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each fast path against the plain way that it stands in for, on generated input. */
class FastPathsTest {
  private static final Pattern INTEGER = Pattern.compile("0|[1-9]\\d*|-\\d+");
  private static final Pattern FRACTION = Pattern.compile("-?(\\d+\\.\\d*|\\.\\d+)");
  private static final Separator COMMAS = Separator.at(',');

  private final Random random = new Random(1);

  @Test
  void plainNumbersAreThoseOfTheJdk() {
    Strip strip = new Strip();
    for (int i = 0; i < 100_000; i++) {
      String cell = pick(1 + random.nextInt(15), "00112345678990123456789--../:\u0130\uFFFF");
      boolean read =
          strip.readNumber(0, (" " + cell + " ").toCharArray(), 1, 1 + cell.length(), '.');

      Long expected =
          INTEGER.matcher(cell).matches()
              ? Long.valueOf(cell)
              : FRACTION.matcher(cell).matches()
                  ? (Long) Double.doubleToRawLongBits(Double.parseDouble(cell))
                  : null;
      assertThat(read ? (Long) strip.words[0] : null).as(cell).isEqualTo(expected);
    }
  }

  @Test
  void linesSplitAsFastCsvSplitsThemHoweverTheyArrive() throws IOException {
    List<String> pieces =
        List.of(
            ",",
            ",",
            ",",
            ",",
            "\n",
            "\n",
            "\r\n",
            "ab",
            "1",
            " ",
            "\u00A0",
            "\uFEFF",
            "é",
            "'",
            ",\"a, b\",",
            ",\"\"\n",
            "\n\"a\"\"b\",",
            ",\"a\r\nb\",",
            "5\" ",
            ",\r,");
    for (int i = 0; i < 5_000; i++) {
      StringBuilder text = new StringBuilder();
      random.ints(random.nextInt(60), 0, pieces.size()).forEach(n -> text.append(pieces.get(n)));

      assertThat(split(trickle(text.toString(), 1 + random.nextInt(200))))
          .as(text.toString())
          .isEqualTo(parse(text.toString()));
    }
  }

  @Test
  void aLineMayBeLongerThanAnyBuffer() throws IOException {
    String text = "a,b\n" + "x".repeat(300_000) + ",1\r\nc,d";

    assertThat(split(new StringReader(text))).hasSize(3).isEqualTo(parse(text));
  }

  /** A blank before each cell leaves every line to FastCSV, and so makes it a block by itself. */
  @Test
  void runsMakeTheBatchesThatSingleRowsMake() throws IOException {
    List<List<String>> kinds =
        List.of(
            List.of("1", "-20", "NA", "", "-999", "9223372036854775807"),
            List.of("1.5", "-0.0", "3", "1e5", "0.12345678901234567", "-999.0"),
            List.of("EWR", "NA", "", "New York", "x".repeat(60)),
            List.of("true", "FALSE", ""),
            List.of("", "", "", "", "", "", "", "", "", "7"));
    for (int width : new int[] {5, 60}) {
      StringJoiner table = new StringJoiner("\n");
      table.add(String.join(",", IntStream.range(0, width).mapToObj(i -> "c" + i).toList()));
      for (int row = 0; row < 5_000; row++) {
        StringJoiner line = new StringJoiner(",");
        for (int column = 0; column < width; column++) {
          List<String> cells = kinds.get((column + 4) % kinds.size());
          line.add(cells.get(random.nextInt(cells.size())));
        }
        table.add(line.toString());
      }

      Trial inRuns = read(table.toString());
      Trial singly = read(table.toString().replace(",", ", "));

      assertThat(inRuns.batches).hasSizeGreaterThan(1);
      assertThat(inRuns.batches.get(0).size() == BatchBuilder.FULL_ROWS).isEqualTo(width == 5);
      assertThat(inRuns.batches.stream().map(Batch::toString))
          .containsExactlyElementsOf(singly.batches.stream().map(Batch::toString).toList());
      assertThat(inRuns.accepted()).isEqualTo(singly.accepted());
    }
  }

  private static Trial read(String table) throws IOException {
    Trial trial = new Trial();
    trial.absent = List.of("-999");
    trial.table = new InputOptions.Table(',', null, 1, 2, List.of(), false);
    Input.read(table.getBytes(UTF_8), trial.options(), trial);
    return trial;
  }

  private String pick(int length, String alphabet) {
    StringBuilder text = new StringBuilder();
    random.ints(length, 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
    return text.toString();
  }

  private static Reader trickle(String text, int mostChars) {
    return new FilterReader(new StringReader(text)) {
      @Override
      public int read(char[] into, int offset, int length) throws IOException {
        return super.read(into, offset, Math.min(length, mostChars));
      }
    };
  }

  private static List<String> split(Reader text) throws IOException {
    Block block = new Block();
    Splitter splitter = new Splitter(COMMAS, text, 1);
    try {
      while (splitter.addRow(block)) {
        splitter.addRowsAtHand(block);
      }
      return describe(block, 0);
    } catch (CsvParseException e) {
      return describe(block, splitter.parsedLine());
    }
  }

  private static List<String> parse(String text) throws IOException {
    Block block = new Block();
    ParsedRows parser = new ParsedRows(COMMAS, new StringReader(text));
    try {
      while (parser.parse(block)) {
        parser.closeRow(parser.line());
      }
      return describe(block, 0);
    } catch (CsvParseException e) {
      return describe(block, parser.line());
    }
  }

  private static List<String> describe(Block block, long faultLine) {
    List<String> rows = new ArrayList<>();
    for (int i = 0; i < block.size(); i++) {
      Row row = new Row().moveTo(block, i);
      List<Boolean> quoted = IntStream.range(0, row.size()).mapToObj(row::isQuoted).toList();
      rows.add(row.line() + "-" + row.lastLine() + row.cells() + quoted + row.filledSize());
    }
    if (faultLine > 0) {
      rows.add("fault on " + faultLine);
    }
    return rows;
  }
}
