package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import dev.sluice.formats.input.Sample.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header among titles, comments and lines of units.
 *
 * <p>The later rows of a sample show which columns are <em>typed</em>, that is, hold numbers or
 * times. A reading has values in those columns, where a header has words. The header is then the
 * row with the most names before the readings begin.
 */
final class LayoutFinder {
  private static final int TOA5_HEADER_LINE = 2;
  private static final int TOA5_BODY_LINE = 5;
  private static final int MAX_UNIT_LINES = 3;
  private static final int MAX_DETAIL_LINES = 60;

  private final Sample sample;
  private final List<Line> lines;
  private final InputOptions.Table given;
  private final BitSet typed = new BitSet();
  private final int usualSize;
  private final boolean toa5;

  private LayoutFinder(Head head, InputOptions.Table given) throws IOException {
    this.given = given;
    sample = Sample.of(head, given.delimiter());
    lines = sample.lines();
    usualSize = sample.usualSize();
    toa5 = !lines.isEmpty() && lines.get(0).cell(0).equals("TOA5");
    List<Line> tail = sample.tail();
    for (int i = 0; i < usualSize; i++) {
      int column = i;
      long values = tail.stream().filter(line -> line.values().get(column)).count();
      long words = tail.stream().filter(line -> line.hasWords(column)).count();
      typed.set(i, values > 0 && values >= words);
    }
  }

  static Layout find(Head head, InputOptions.Table given) throws IOException {
    return new LayoutFinder(head, given).layout();
  }

  /** Returns whether a pipe has brought enough to tell the layout: a header and a reading. */
  static boolean hasReadings(Head head, InputOptions.Table given) throws IOException {
    LayoutFinder finder = new LayoutFinder(head, given);
    if (finder.sample.plain().isEmpty()) {
      return false;
    }
    Line last = finder.lines.get(finder.lines.size() - 1);
    if (given.headerLine() != null && last.number() <= given.headerLine()) {
      return false;
    }
    try {
      Layout layout = finder.layout();
      // One line of words below another may be a title's second, and has no value to say otherwise.
      boolean mayBeTitle = finder.typed.isEmpty() && layout.names().size() != last.size();
      return last.number() >= layout.bodyLine() && !mayBeTitle;
    } catch (BadInputException e) {
      return finder.lines.size() > 1;
    }
  }

  private Layout layout() throws BadInputException {
    Line header = header();
    List<String> notices = new ArrayList<>();
    List<List<String>> headings = new ArrayList<>();
    long bodyLine = 1;
    if (header != null) {
      noteTitles(header, notices);
      headings.add(header.cells());
      bodyLine = header.lastNumber() + 1;
      for (Line units : unitsBelow(header)) {
        headings.add(units.cells());
        bodyLine = units.lastNumber() + 1;
        if (!toa5 && !units.comment()) {
          notices.add(
              "line %1$d is taken for units, and left out; if it is a reading, give --body %1$d"
                  .formatted(units.number()));
        }
      }
    }
    bodyLine = given.bodyLine() != null ? given.bodyLine() : toa5 ? TOA5_BODY_LINE : bodyLine;
    List<String> names = new ArrayList<>(given.columns());
    int leastCells = names.size();
    if (header != null && names.isEmpty()) {
      names.addAll(namesOf(header));
      if (hasRowNames(header, bodyLine)) {
        names.add(0, "row_name");
      }
      leastCells = names.size();
      IntStream.range(header.cells().size(), header.size()).forEach(unused -> names.add(""));
    }
    return new Layout(
        sample.separator(),
        Names.distinct(names),
        leastCells,
        header == null ? 0 : header.number(),
        bodyLine,
        typed,
        headings,
        notices);
  }

  private @Nullable Line header() throws BadInputException {
    if (given.headerLine() == null && !given.columns().isEmpty()) {
      return null;
    } else if (given.headerLine() == null && !toa5) {
      return guessHeader();
    }
    int number = given.headerLine() != null ? given.headerLine() : TOA5_HEADER_LINE;
    return lines.stream()
        .filter(line -> line.number() == number)
        .findFirst()
        .orElseThrow(() -> new BadInputException(number, "there is no header on it"));
  }

  private Line guessHeader() throws BadInputException {
    if (lines.isEmpty()) {
      throw new BadInputException(1, "there is no header; is the line too long, or a quote open?");
    }
    Line best = null;
    boolean readingsBegan = false;
    for (int i = 0; i < lines.size() && !(readingsBegan && i > MAX_DETAIL_LINES); i++) {
      Line line = lines.get(i);
      // Details such as "Serial,1234" pass for readings, but a gap parts them from the header.
      boolean afterGap = i > 0 && line.number() > lines.get(i - 1).lastNumber() + 1;
      if (isReading(line)) {
        readingsBegan |= i + 1 == lines.size() || isReading(lines.get(i + 1));
      } else if ((afterGap || !readingsBegan) && isBetterHeader(line, best, afterGap)) {
        best = line;
      }
    }
    if (best == null || (lines.size() == 1 && !best.values().isEmpty())) {
      long first = sample.plain().isEmpty() ? 1 : sample.plain().get(0).number();
      throw new BadInputException(
          first,
          "it looks like a reading, not a header; name the columns with --columns A,B,C,"
              + " or give --header "
              + first);
    }
    return best;
  }

  private boolean isBetterHeader(Line line, @Nullable Line best, boolean afterGap) {
    if (line.comment() && !sample.plain().isEmpty() && namesOf(line).size() != usualSize) {
      return false;
    } else if (best == null) {
      return true;
    } else if (looksLikeUnits(line) || line.cells().equals(best.cells())) {
      return false;
    } else if (line.comment()) {
      return best.comment() && !namesOf(line).stream().anyMatch(Looks::likeUnit);
    } else if (best.comment()) {
      return words(line) > 0;
    } else if (words(line) == 0) {
      // With no typed column to go by, only a row that is too short for the table gives way.
      return countNames(line) > countNames(best)
          && (best.size() < usualSize - 1 || best.cells().size() == 1)
          && line.values().isEmpty();
    }
    int more = countNames(line) - countNames(best);
    boolean whole = best.size() >= usualSize && best.cells().stream().noneMatch(String::isEmpty);
    boolean repeatsNames = whole && best.cells().size() == line.cells().size();
    return (more > 0 && (!repeatsNames || line.values().isEmpty()))
        || (more == 0 && line.values().isEmpty() && (afterGap || best.cell(0).endsWith(":")));
  }

  private List<Line> unitsBelow(Line header) {
    List<Line> units = new ArrayList<>();
    for (Line line : lines.subList(lines.indexOf(header) + 1, lines.size())) {
      boolean isUnits =
          given.bodyLine() != null
              ? line.number() < given.bodyLine()
              : toa5
                  ? line.number() < TOA5_BODY_LINE
                  : units.size() < MAX_UNIT_LINES && isUnits(line);
      if (!isUnits) {
        break;
      }
      units.add(line);
    }
    return units;
  }

  private boolean isUnits(Line line) {
    if (line.cells().stream().allMatch(cell -> cell.matches("[-=+: ]*") && cell.length() != 1)) {
      return line.cells().stream().anyMatch(cell -> cell.length() > 3);
    }
    long kinds = typed.stream().filter(line::hasWords).mapToObj(line::cell).distinct().count();
    return looksLikeUnits(line) || (line.values().isEmpty() && kinds > 1);
  }

  private boolean looksLikeUnits(Line line) {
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
    return line.values().isEmpty() && units > 0 && 2 * units >= said.size();
  }

  private void noteTitles(Line header, List<String> notices) throws BadInputException {
    if (given.headerLine() != null || toa5) {
      return;
    }
    List<Line> titles =
        sample.plain().stream()
            .filter(line -> line.number() < header.number() && !line.cell(0).startsWith("sep="))
            .toList();
    List<Line> readings =
        titles.stream().filter(line -> isReading(line) && line.values().cardinality() > 1).toList();
    if (readings.size() > 1) {
      throw new BadInputException(
          readings.get(0).number(),
          "it looks like a reading, but line %d looks like the header; say which is with --header"
              .formatted(header.number()));
    } else if (!titles.isEmpty()) {
      notices.add(
          "the header is taken to be line %d, and what is above it, from %s, is left out; %s"
              .formatted(
                  header.number(), quote(titles.get(0).cell(0)), "--header LINE overrides that"));
    }
  }

  /**
   * R leaves the first column's name out. It quotes the cells, which a stray delimiter does not.
   */
  private boolean hasRowNames(Line header, long bodyLine) {
    List<Line> body = sample.plain().stream().filter(line -> line.number() >= bodyLine).toList();
    boolean spaced = sample.separator().delimiter() <= ' ';
    return !header.comment()
        && header.size() == usualSize - 1
        && body.stream().anyMatch(line -> line.cells().size() == usualSize)
        && body.stream().map(line -> line.cell(0)).distinct().count() == body.size()
        && body.stream()
            .allMatch(
                line ->
                    !Looks.likeTime(line.cell(0))
                        && (line.firstQuoted()
                            ? header.firstQuoted()
                            : spaced && header.size() > 1));
  }

  private List<String> namesOf(Line line) {
    List<String> names = new ArrayList<>(line.cells());
    if (line.comment()) {
      String first = names.get(0).replaceFirst("^#+\\s*", "");
      if (!first.isEmpty()) {
        names.set(0, first);
      } else if (sample.separator().isAligned() || names.size() == usualSize + 1) {
        names.remove(0);
      }
    }
    return names;
  }

  private boolean isReading(Line line) {
    return !line.comment() && typed.stream().filter(line.values()::get).count() > words(line);
  }

  /** Returns how many typed columns have words in this row. */
  private long words(Line line) {
    return typed.stream().filter(line::hasWords).count();
  }

  private static int countNames(Line line) {
    return (int) line.cells().stream().filter(cell -> !cell.isEmpty()).distinct().count();
  }
}
