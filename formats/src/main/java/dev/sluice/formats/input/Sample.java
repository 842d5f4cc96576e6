package dev.sluice.formats.input;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The first rows of a table, split at one separator, and the shape of its readings.
 *
 * <p>The shape is taken from the <em>tail</em>: the later rows, which are readings even if the
 * earlier are titles. A column is <em>typed</em> if the tail mostly has numbers or times in it.
 */
final class Sample {
  private static final int MAX_ROWS = 1000;
  private static final int MAX_CELLS = 4000;
  private static final int MIN_ROWS = 100;
  private static final int MAX_BROKEN_ROWS = 20;

  final Separator separator;
  final List<Line> lines;

  /** The rows that are no comments. */
  final List<Line> plain;

  final List<Line> tail;

  /** The number of cells that most of the tail has. */
  final int usualSize;

  /** The number of cells up to the last that some row of the usual size fills. */
  final int filledSize;

  final BitSet typed = new BitSet();

  /** The first column that holds only dates or times, or -1. */
  final int timeColumn;

  private Sample(Separator separator, List<Line> lines) {
    this.separator = separator;
    this.lines = lines;
    plain = lines.stream().filter(line -> !line.comment()).toList();
    tail = tailOf(plain);
    usualSize =
        tail.stream()
            .map(Line::size)
            .collect(groupingBy(identity(), counting()))
            .entrySet()
            .stream()
            .max(
                Map.Entry.<Integer, Long>comparingByValue()
                    .thenComparing(Map.Entry.comparingByKey()))
            .map(Map.Entry::getKey)
            .orElse(0);
    List<Line> usual = tail.stream().filter(line -> line.size() == usualSize).toList();
    filledSize = usual.stream().mapToInt(line -> line.cells().size()).max().orElse(0);
    for (int i = 0; i < usualSize; i++) {
      int values = 0;
      int words = 0;
      for (Line line : usual) {
        values += line.values().get(i) ? 1 : 0;
        words += line.hasWords(i) ? 1 : 0;
      }
      typed.set(i, values > 0 && values >= words);
    }
    timeColumn = typed.stream().filter(i -> holdsTimes(usual, i)).findFirst().orElse(-1);
  }

  static Sample of(Head head, Separator separator) throws IOException {
    List<Line> lines = new ArrayList<>();
    Row row = new Row();
    Block block = new Block();
    Tape text = new Tape(head.lines(), true);
    Splitter splitter = new Splitter(separator, text, 1);
    boolean quoteAfterBlank = false;
    int rows = 0;
    int cells = 0;
    int broken = 0;
    while (rows < (cells < MAX_CELLS ? MAX_ROWS : MIN_ROWS) && broken < MAX_BROKEN_ROWS) {
      try {
        block.clear();
        if (!splitter.addRow(block)) {
          break;
        }
        Line line = Line.of(row.moveTo(block, 0));
        lines.add(line);
        rows += line.comment() ? 0 : 1;
        cells += line.comment() ? 0 : line.size();
      } catch (CsvParseException e) {
        // Stray quotes, as in a title or with the wrong delimiter: the line counts as one cell.
        long number = splitter.parsedLine();
        quoteAfterBlank |= splitter.sawQuoteAfterBlank();
        text.toLine(number, false);
        lines.add(Line.whole(number, text.toLine(number + 1, true)));
        text.restart();
        splitter = new Splitter(separator, text, number + 1);
        block = new Block();
        broken++;
      }
    }
    if (separator.quote() == '"' && usesSingleQuotes(lines, separator)) {
      return of(head, separator.withSingleQuotes());
    }
    quoteAfterBlank |= splitter.sawQuoteAfterBlank();
    return quoteAfterBlank && !separator.isAligned() && !separator.paddedQuotes()
        ? of(head, separator.withPaddedQuotes())
        : new Sample(separator, lines);
  }

  /** It takes a whole row in them, as a header is, since apostrophes are common in text. */
  private static boolean usesSingleQuotes(List<Line> lines, Separator separator) {
    for (Line line : lines) {
      if (!line.values().isEmpty() || line.firstQuoted() || separator.delimiter() == '\'') {
        return false;
      } else if (line.cells().size() > 1
          && line.cell(0).startsWith("'")
          && line.cells().stream().allMatch(cell -> cell.matches("'[^']*'"))) {
        return true;
      }
    }
    return false;
  }

  /** Returns how many typed columns have a value in this row. */
  long values(Line line) {
    return typed.stream().filter(line.values()::get).count();
  }

  /** Returns how many typed columns have words in this row. */
  long words(Line line) {
    return typed.stream().filter(line::hasWords).count();
  }

  /** Returns whether a row has a label, such as a site's name, that the readings have too. */
  boolean sharesLabel(Line line) {
    return IntStream.range(0, usualSize)
        .filter(i -> !typed.get(i) && line.hasWords(i))
        .anyMatch(
            i ->
                tail.stream()
                    .anyMatch(
                        other ->
                            other.number() > line.number()
                                && values(other) > 0
                                && other.cell(i).equals(line.cell(i))));
  }

  /** Returns whether a row is like the line of units that many loggers put below the names. */
  boolean looksLikeUnits(Line line) {
    List<String> said =
        (typed.isEmpty() ? IntStream.range(0, line.cells().size()) : typed.stream())
            .filter(line::hasWords)
            .mapToObj(line::cell)
            .toList();
    // Among words alone, a letter such as A or m is more likely a label.
    long units =
        said.stream()
            .filter(cell -> Looks.likeUnit(cell) && !(typed.isEmpty() && cell.matches("\\w+")))
            .count();
    // A count has the unit 1.
    return line.values().stream().allMatch(i -> i > 0 && line.cell(i).equals("1"))
        && units > line.values().cardinality() / 2
        && 2 * units >= said.size();
  }

  /** Rows without a value are titles or footnotes, unless the table ends in more of them. */
  private static List<Line> tailOf(List<Line> plain) {
    List<Line> valued = plain.stream().filter(line -> !line.values().isEmpty()).toList();
    List<Line> unlabelled =
        valued.stream()
            .filter(
                line -> !Looks.likeSummaryLabel(line.cell(0)) && !line.cell(0).equals(Layout.TOA5))
            .toList();
    boolean byValues =
        !valued.isEmpty()
            && valued.size() >= plain.size() - 1 - plain.lastIndexOf(valued.get(valued.size() - 1));
    List<Line> rows = !byValues ? plain : unlabelled.isEmpty() ? valued : unlabelled;
    return rows.subList(rows.size() / 2, rows.size());
  }

  private static boolean holdsTimes(List<Line> rows, int column) {
    return rows.stream()
        .filter(line -> line.values().get(column))
        .allMatch(line -> Looks.likeTime(line.cell(column)));
  }
}
