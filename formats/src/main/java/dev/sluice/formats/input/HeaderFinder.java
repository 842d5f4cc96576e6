package dev.sluice.formats.input;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds the header among titles, details, comments and lines of units.
 *
 * <p>A reading has values in the typed columns, where a header has words. Every row with such words
 * above the first reading is a candidate, and {@link #best} ranks them.
 */
final class HeaderFinder {
  private final Sample sample;
  private final List<Line> lines;
  private final List<String> timeFields;

  HeaderFinder(Sample sample, List<String> timeFields) {
    this.sample = sample;
    this.lines = sample.lines;
    this.timeFields = timeFields;
  }

  Line find() throws BadInputException {
    if (lines.isEmpty()) {
      throw new BadInputException(1, "there is no header; is the line too long, or a quote open?");
    }
    Optional<Line> header = sample.typed.isEmpty() ? aboveText() : aboveValues();
    long first =
        sample.plain.stream()
            .filter(this::isReading)
            .mapToLong(Line::number)
            .min()
            .orElse(lines.get(0).number());
    return header
        .filter(line -> !differsOnlyInNumbers(line))
        .orElseThrow(
            () ->
                new BadInputException(
                    first,
                    "it looks like a reading, not a header; name the columns with --columns A,B,C,"
                        + " or give --header "
                        + first));
  }

  /** Returns a header's names, less the mark that makes a comment of it. */
  List<String> namesOf(Line line) {
    List<String> names = new ArrayList<>(line.cells());
    if (line.comment()) {
      String first = names.get(0).replaceFirst("^#+\\s*", "");
      if (!first.isEmpty()) {
        names.set(0, first);
      } else if (sample.separator.isAligned() || names.size() == sample.usualSize + 1) {
        names.remove(0);
      }
    }
    return names;
  }

  boolean isReading(Line line) {
    if (line.comment() || (sample.typed.get(0) && line.hasWords(0))) {
      return false;
    } else if (sample.timeColumn >= 0) {
      return Looks.likeTime(line.cell(sample.timeColumn));
    }
    return sample.words(line) == 0
        ? sample.typed.stream().anyMatch(i -> !line.cell(i).isEmpty())
        : sample.values(line) > sample.words(line);
  }

  /** Returns whether a row has every name that the user gave for the time. */
  boolean namesTimeFields(Line line) {
    List<String> names = namesOf(line);
    return !timeFields.isEmpty()
        && timeFields.stream().allMatch(field -> Names.find(names, field) != null);
  }

  /**
   * R leaves the first column's name out. Its quotes, or the place of the time's name, tell that
   * from a stray delimiter.
   */
  boolean lacksRowName(Line header) {
    int time = sample.timeColumn;
    List<Line> body = sample.tail.stream().filter(l -> l.number() > header.number()).toList();
    if (header.comment()
        || header.size() != sample.usualSize - 1
        || body.isEmpty()
        || body.stream().map(line -> line.cell(0)).distinct().count() < body.size()
        || body.stream().allMatch(line -> line.cell(1).isEmpty())) {
      return false;
    } else if (time > 0
        && Looks.likeTimeName(header.cell(time - 1))
        && !Looks.likeTimeName(header.cell(time))) {
      return true;
    } else if (header.cells().size() >= sample.filledSize) {
      return false;
    } else if (header.firstQuoted() && body.stream().allMatch(Line::firstQuoted)) {
      return time != 0 || !Looks.likeTimeName(header.cell(0));
    }
    return time < 0 && sample.separator.delimiter() <= ' ' && header.size() > 1;
  }

  /** With no typed column to go by, the header is the first row that spans the table. */
  private Optional<Line> aboveText() {
    for (int i = 0; i < lines.size(); i++) {
      Line line = lines.get(i);
      boolean isTitle = isProse(line) && i + 1 < lines.size() && followsGap(i + 1);
      if (line.comment()
          ? line.cell(0).matches("#[^#\\s].*") && spans(line)
          : spans(line) && !isTitle) {
        return Optional.of(line);
      }
    }
    return sample.plain.stream().findFirst();
  }

  private Optional<Line> aboveValues() {
    List<Integer> candidates = new ArrayList<>();
    Line lastWords = null;
    int readings = 0;
    for (int i = 0; i < lines.size(); i++) {
      Line line = lines.get(i);
      if (!isReading(line)) {
        // Details such as "Serial,1234" pass for readings, so a header below them must stand out.
        if (couldBeHeader(line) && (readings == 0 || followsGap(i) || sample.words(line) > 1)) {
          candidates.add(i);
        }
        lastWords = readings == 0 && !line.comment() ? line : lastWords;
      } else if (!candidates.isEmpty() && fitsTable(line) && !isLoneDetail(i)) {
        break;
      } else {
        readings++;
      }
    }
    // A header that fits badly is kept, so that the first reading is refused with the reason.
    return candidates.isEmpty()
        ? Optional.ofNullable(lastWords).filter(line -> sample.values(line) == 0)
        : Optional.of(lines.get(best(candidates)));
  }

  /** Ranks candidates, by the surest sign first. */
  private int best(List<Integer> candidates) {
    // Lines of details have two cells, and a title may have any number of words.
    boolean lowerIsLikelier = sample.separator.isAligned() || sample.usualSize <= 2;
    return candidates.stream()
        .max(
            comparing((Integer i) -> namesTimeFields(lines.get(i)))
                .thenComparing(i -> !sample.looksLikeUnits(lines.get(i)))
                .thenComparing(i -> !lines.get(i).comment())
                .thenComparing(i -> !mayBeFirstReading(i, candidates))
                .thenComparing(i -> namesTimeColumn(lines.get(i)))
                .thenComparing(this::paragraphStart)
                .thenComparing(i -> !isProse(lines.get(i)))
                .thenComparing(i -> countNames(lines.get(i)))
                .thenComparing(i -> lowerIsLikelier && !hasUnit(lines.get(i)) ? i : -i))
        .orElseThrow();
  }

  private boolean couldBeHeader(Line line) {
    boolean named =
        line.comment()
            ? line.values().isEmpty()
            : sample.words(line) > sample.values(line) || namesTimeColumn(line);
    return named && spans(line) && !line.isRule();
  }

  private boolean spans(Line line) {
    int size = line.size() + namesOf(line).size() - line.cells().size();
    boolean exact = line.comment() || sample.separator.isAligned();
    boolean fits = exact ? size == sample.usualSize : size >= sample.filledSize;
    return (fits || lacksRowName(line))
        && (2 * countNames(line) > sample.filledSize || line.cell(0).isEmpty());
  }

  private boolean fitsTable(Line line) {
    return line.size() >= sample.filledSize && line.cells().size() <= sample.usualSize;
  }

  /** A table of one row, such as a station's position, may come before the real one. */
  private boolean isLoneDetail(int index) {
    if (index + 1 == lines.size()) {
      return false;
    }
    Line next = lines.get(index + 1);
    return !isReading(next)
        && !next.comment()
        && couldBeHeader(next)
        && followsGap(index + 1)
        && next.number() < sample.tail.get(0).number();
  }

  /** A sensor that is warming up may write words, such as "off", where its values will be. */
  private boolean mayBeFirstReading(int index, List<Integer> candidates) {
    Line line = lines.get(index);
    if (index == candidates.get(0)) {
      return false;
    }
    Line above = lines.get(index - 1);
    boolean oneWord =
        sample.typed.stream().filter(line::hasWords).mapToObj(line::cell).distinct().count() == 1;
    return sample.sharesLabel(line)
        || (oneWord
            && candidates.contains(index - 1)
            && !isProse(above)
            && !above.comment()
            && (index == 1 || !followsGap(index)));
  }

  private boolean namesTimeColumn(Line line) {
    int column = sample.timeColumn - (lacksRowName(line) ? 1 : 0);
    return column >= 0 && Looks.likeTimeName(line.cell(column));
  }

  /** Returns where the run of wordy rows starts that holds this one. A comment stands alone. */
  private int paragraphStart(int index) {
    int start = index;
    while (start > 0
        && !followsGap(start)
        && !lines.get(index).comment()
        && lines.get(start - 1).values().cardinality() < 2) {
      start--;
    }
    return start;
  }

  /** Returns whether more empty lines lie above a row than between readings. */
  private boolean followsGap(int index) {
    int last = lines.size() - 1;
    long usual = last < 2 ? 0 : Math.min(emptyAbove(last), emptyAbove(last - 1));
    return index > 0 && emptyAbove(index) > usual;
  }

  private long emptyAbove(int index) {
    return lines.get(index).number() - lines.get(index - 1).lastNumber() - 1;
  }

  private boolean isProse(Line line) {
    return line.cell(0).endsWith(":")
        || (line.padded()
            && sample.tail.stream().noneMatch(Line::padded)
            && line.cells().stream().anyMatch(cell -> cell.contains(" ")));
  }

  private static boolean hasUnit(Line line) {
    return line.cells().stream().anyMatch(Looks::likeUnit);
  }

  /** More names than the readings have cells are worth less than just enough. */
  private int countNames(Line line) {
    int names = (int) line.cells().stream().filter(cell -> !cell.isEmpty()).count();
    return names > sample.usualSize + (line.comment() ? 1 : 0)
        ? Math.max(sample.usualSize - 1, sample.usualSize / 2 + 1)
        : names;
  }

  /** Catches lines such as {@code temp=21.5,rh=40}, which have words and no header. */
  private boolean differsOnlyInNumbers(Line header) {
    List<String> shape = withoutNumbers(header);
    List<Line> below =
        sample.plain.stream()
            .filter(line -> line.number() > header.number() && !line.cells().equals(header.cells()))
            .limit(2)
            .toList();
    return !below.isEmpty()
        && !shape.equals(header.cells())
        && sample.typed.isEmpty()
        && below.stream().map(HeaderFinder::withoutNumbers).allMatch(shape::equals);
  }

  private static List<String> withoutNumbers(Line line) {
    return line.cells().stream().map(cell -> cell.replaceAll("-?\\d[\\d.]*", "\0")).toList();
  }
}
