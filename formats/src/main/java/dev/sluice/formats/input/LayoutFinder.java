package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out a table's {@link Layout} from its start and from what the user says of it. */
final class LayoutFinder {
  private static final int TOA5_UNIT_LINES = 2;
  private static final int MAX_UNIT_LINES = 3;
  private static final Pattern HAS_DELIMITER = Pattern.compile("[,;:\\t^~]|  ");

  private final InputOptions.Table given;
  private final Sample sample;
  private final List<Line> lines;
  private final HeaderFinder headers;
  private final boolean toa5;
  private final List<String> notices = new ArrayList<>();

  private LayoutFinder(Head head, InputOptions options) throws IOException {
    given = options.table();
    sample = SeparatorFinder.find(head, given.delimiter());
    lines = sample.lines;
    headers = new HeaderFinder(sample, options.time().fields());
    toa5 = !lines.isEmpty() && lines.get(0).cell(0).equals(Layout.TOA5);
  }

  static Layout find(Head head, InputOptions options) throws IOException {
    return new LayoutFinder(head, options).layout();
  }

  /** Returns whether a pipe has brought enough to tell the layout: a header and a reading. */
  static boolean hasReadings(Head head, InputOptions options) throws IOException {
    LayoutFinder finder = new LayoutFinder(head, options);
    if (finder.sample.plain.isEmpty()) {
      return false;
    }
    Line last = finder.lines.get(finder.lines.size() - 1);
    Integer headerLine = finder.given.headerLine();
    if (headerLine != null && last.number() <= headerLine) {
      return false;
    }
    try {
      Layout layout = finder.layout();
      // One line of words below another may be a title's second, and has no value to say otherwise.
      boolean mayBeTitle = layout.typed().isEmpty() && layout.names().size() != last.size();
      return last.number() >= layout.bodyLine() && !mayBeTitle;
    } catch (BadInputException e) {
      return finder.lines.size() > 1;
    }
  }

  private Layout layout() throws BadInputException {
    Line header = header();
    List<Line> titles = List.of();
    List<Line> headings = new ArrayList<>();
    if (header != null) {
      titles = sample.plain.stream().filter(line -> line.number() < header.number()).toList();
      noteTitles(titles, header);
      headings.add(header);
      headings.addAll(unitsBelow(header));
    }
    long bodyLine = headings.isEmpty() ? 1 : headings.get(headings.size() - 1).lastNumber() + 1;
    List<String> names = new ArrayList<>(given.columns());
    int leastCells = names.size();
    if (header != null && names.isEmpty()) {
      names.addAll(namesOf(header));
      leastCells = names.size();
      IntStream.range(header.cells().size(), header.size()).forEach(unused -> names.add(""));
    }
    return new Layout(
        sample.separator,
        Names.distinct(names),
        leastCells,
        header == null ? 0 : header.number(),
        given.bodyLine() != null ? given.bodyLine() : bodyLine,
        sample.typed,
        sample.timeColumn,
        titles.stream().filter(line -> !headers.isReading(line)).map(Line::cells).toList(),
        headings.stream().map(Line::cells).toList(),
        notices);
  }

  private @Nullable Line header() throws BadInputException {
    if (given.headerLine() == null && !given.columns().isEmpty()) {
      return null;
    } else if (given.headerLine() == null) {
      return toa5 && lines.size() > 1 ? lines.get(1) : headers.find();
    }
    int number = given.headerLine();
    return lines.stream()
        .filter(line -> line.number() == number)
        .findFirst()
        .orElseThrow(() -> new BadInputException(number, "there is no header on it"));
  }

  private List<String> namesOf(Line header) {
    List<String> names = headers.namesOf(header);
    if (headers.lacksRowName(header)) {
      names.add(0, "row_name");
      if (!header.firstQuoted()) {
        notices.add(
            "the header is a cell short, so the first cell of each row is taken for its name, as in"
                + " R; --header LINE with --columns overrides that");
      }
    } else if (names.size() == 1
        && given.delimiter() == null
        && HAS_DELIMITER.matcher(names.get(0)).find()) {
      notices.add(
          "each line is read as one cell, named %s; if it holds several, see --delimiter"
              .formatted(quote(names.get(0))));
    }
    return names;
  }

  private List<Line> unitsBelow(Line header) {
    List<Line> units = new ArrayList<>();
    Integer bodyLine = given.bodyLine();
    for (Line line : lines.stream().filter(below -> below.number() > header.number()).toList()) {
      // TOA5 has two such lines, though either may be empty.
      boolean expected = toa5 && units.size() < TOA5_UNIT_LINES && line.values().isEmpty();
      if (bodyLine != null
          ? line.number() >= bodyLine
          : !expected && (units.size() == MAX_UNIT_LINES || !isUnits(line))) {
        break;
      }
      units.add(line);
      if (bodyLine == null && !expected && !line.comment() && !line.isRule()) {
        notices.add(
            "line %1$d is taken for units, and left out; if it is a reading, give --body %1$d"
                .formatted(line.number()));
      }
    }
    return units;
  }

  private boolean isUnits(Line line) {
    boolean dashes = line.cells().stream().allMatch(cell -> cell.isEmpty() || cell.equals("-"));
    if ((dashes && line.size() > 1) || line.isRule() || sample.looksLikeUnits(line)) {
      return true;
    }
    long kinds =
        sample.typed.stream().filter(line::hasWords).mapToObj(line::cell).distinct().count();
    // Words in place of values are a reading's if it has a time, so a row with none is no reading.
    return line.values().isEmpty()
        && kinds > (sample.timeColumn >= 0 ? 0 : 1)
        && !sample.sharesLabel(line);
  }

  private void noteTitles(List<Line> above, Line header) throws BadInputException {
    if (given.headerLine() != null || toa5) {
      return;
    }
    List<Line> titles =
        above.stream().filter(line -> !line.cell(0).startsWith("sep=") && !line.isRule()).toList();
    List<Line> readings =
        titles.stream()
            .filter(line -> headers.isReading(line) && line.values().cardinality() > 1)
            .toList();
    if (readings.size() > 1 && !(headers.namesTimeFields(header) && isOnlyHeader(header, titles))) {
      throw new BadInputException(
          readings.get(0).number(),
          "it looks like a reading, but line %d looks like the header; say which is with --header"
              .formatted(header.number()));
    } else if (!titles.isEmpty()) {
      String start = String.join(" ", titles.get(0).cells()).strip();
      notices.add(
          "the header is taken to be line %d, and what is above it, from %s, is left out; %s"
              .formatted(header.number(), quote(start), "--header LINE overrides that"));
    }
  }

  /** Returns whether the rows above are a table of something else, under names of its own. */
  private boolean isOnlyHeader(Line header, List<Line> titles) {
    return !headers.isReading(titles.get(0))
        && titles.stream().noneMatch(line -> line.cell(0).equals(header.cell(0)));
  }
}
