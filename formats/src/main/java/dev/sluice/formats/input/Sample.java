package dev.sluice.formats.input;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The first rows of a table, split at one separator. */
record Sample(Separator separator, List<Line> lines) {
  /** Rows to sample, comments apart. */
  private static final int ROWS = 200;

  private static final int MAX_BROKEN_ROWS = 20;

  // A tie goes to the earlier: a comma is the likeliest to be part of a name or a number.
  private static final List<Character> DELIMITERS = List.of('\t', ';', '|', ',');
  private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=(.)\"?[,;]*\\R");

  /**
   * A row that is not empty.
   *
   * @param cells stripped of blanks, and without empty ones at the end
   * @param size the number of cells as written
   * @param values the cells that look like a number, a date or a time
   */
  record Line(
      long number,
      long lastNumber,
      List<String> cells,
      int size,
      BitSet values,
      boolean comment,
      boolean firstQuoted) {
    String cell(int column) {
      return column < cells.size() ? cells.get(column) : "";
    }

    /** Returns whether a cell holds words: neither a value nor the lack of one. */
    boolean hasWords(int column) {
      return !values.get(column) && !cell(column).isEmpty() && !Absences.isMark(cell(column));
    }
  }

  /** Splits the head at the given delimiter, else at the one that makes the best table of it. */
  static Sample of(Head head, @Nullable Character delimiter) throws IOException {
    Matcher declared = DECLARED.matcher(head.text());
    if (delimiter != null) {
      return split(head, delimiter);
    } else if (declared.lookingAt() && declared.group(1).charAt(0) != '"') {
      return split(head, declared.group(1).charAt(0));
    }
    Sample best = null;
    double bestScore = 0;
    for (char candidate : DELIMITERS) {
      if (head.text().indexOf(candidate) >= 0) {
        Sample sample = split(head, candidate);
        double score = sample.score();
        if (score > bestScore) {
          best = sample;
          bestScore = score;
        }
      }
    }
    if (best != null && best.usualSize() > 1 && best.splitsHeader()) {
      return best;
    }
    Sample aligned = split(head, ' ');
    if (aligned.isAlignedTable()) {
      return aligned;
    }
    return best != null ? best : split(head, ',');
  }

  /** Returns the rows that are no comments. */
  List<Line> plain() {
    return lines.stream().filter(line -> !line.comment()).toList();
  }

  /** Returns the later rows, which are readings even if the earlier are titles. */
  List<Line> tail() {
    List<Line> plain = plain();
    return plain.subList(
        plain.size() <= 3 ? Math.max(0, plain.size() - 1) : plain.size() / 2, plain.size());
  }

  /** Returns the number of cells that most of the later rows have. */
  int usualSize() {
    return tail().stream()
        .map(Line::size)
        .collect(groupingBy(identity(), counting()))
        .entrySet()
        .stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  /**
   * Adds the shares of rows that are split, of rows of the usual size, and of cells with values.
   */
  private double score() {
    List<Line> plain = plain();
    int usual = usualSize();
    double split = plain.stream().filter(line -> line.size() > 1).count();
    double even = usual > 1 ? plain.stream().filter(line -> line.size() == usual).count() : 0;
    double values =
        plain.stream().mapToDouble(l -> 1.0 * l.values().cardinality() / l.size()).sum();
    return split == 0 ? 0 : (split + even + values) / plain.size();
  }

  /** Returns false where only the readings are split, as by their decimal commas. */
  private boolean splitsHeader() {
    return lines.stream().anyMatch(line -> line.size() > 1 && line.values().isEmpty())
        || lines.get(0).size() > 1;
  }

  /** Spaces also part the words of one column, so they count only between several values. */
  private boolean isAlignedTable() {
    int usual = usualSize();
    List<Line> tail = tail();
    return usual > 1
        && 2 * tail.stream().filter(line -> !line.values().isEmpty()).count() > tail.size()
        && (!tail.stream().allMatch(line -> Looks.likeValue(String.join(" ", line.cells())))
            || tail.stream().noneMatch(line -> Looks.likeTime(line.cell(0))));
  }

  private static Sample split(Head head, char delimiter) throws IOException {
    return split(head, new Separator(delimiter, false));
  }

  private static Sample split(Head head, Separator separator) throws IOException {
    List<Line> lines = new ArrayList<>();
    Row row = new Row(separator);
    Tape text = new Tape(head.lines(), true);
    Iterator<Row> parser = row.parse(text, 1);
    for (int plain = 0, broken = 0; plain < ROWS && broken < MAX_BROKEN_ROWS; ) {
      try {
        if (!parser.hasNext()) {
          break;
        }
        Line line = lineOf(parser.next());
        lines.add(line);
        plain += line.comment() ? 0 : 1;
      } catch (CsvParseException e) {
        // Stray quotes, as in a title or with the wrong delimiter: the line counts as one cell.
        long number = row.line();
        text.toLine(number, false);
        String whole = text.toLine(number + 1, true);
        lines.add(
            new Line(
                number, number, List.of(whole), 1, new BitSet(), whole.startsWith("#"), false));
        text.restart();
        parser = row.parse(text, number + 1);
        broken++;
      }
    }
    boolean padded = row.sawQuoteAfterBlank() && separator.delimiter() > ' ';
    return padded && !separator.paddedQuotes()
        ? split(head, new Separator(separator.delimiter(), true))
        : new Sample(separator, lines);
  }

  private static Line lineOf(Row row) {
    List<String> cells = row.cells().stream().limit(row.filledSize()).map(String::strip).toList();
    BitSet values = new BitSet();
    for (int i = 0; i < cells.size(); i++) {
      values.set(i, Looks.likeValue(cells.get(i)));
    }
    return new Line(
        row.line(),
        row.lastLine(),
        cells,
        row.size(),
        values,
        row.startsWithHash(),
        row.isQuoted(0));
  }
}
