package dev.sluice.formats.input;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tries each usual separator on the start of a table, and keeps the one that makes most sense. */
final class SeparatorFinder {
  // A tie goes to the earlier: a comma is the likeliest to be part of a name or a number.
  private static final List<Character> DELIMITERS = List.of('\t', ';', '|', ',');
  private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=(.)\"?[,;]*\\R");

  /** More than the values can add, since a list inside a cell splits well but has no header. */
  private static final double HEADER_SCORE = 1.5;

  private SeparatorFinder() {}

  /** Returns the head, split at the given delimiter if there is one. */
  static Sample find(Head head, @Nullable Character delimiter) throws IOException {
    Matcher declared = DECLARED.matcher(head.text());
    if (delimiter != null) {
      return delimiter == ' ' ? aligned(head) : Sample.of(head, Separator.at(delimiter));
    } else if (declared.lookingAt() && declared.group(1).charAt(0) != '"') {
      return Sample.of(head, Separator.at(declared.group(1).charAt(0)));
    }
    Sample best = null;
    double bestScore = 0;
    for (char candidate : DELIMITERS) {
      if (head.text().indexOf(candidate) >= 0) {
        Sample sample = Sample.of(head, Separator.at(candidate));
        double score = score(sample);
        if (score > bestScore) {
          best = sample;
          bestScore = score;
        }
      }
    }
    if (best != null && headerScore(best) == HEADER_SCORE) {
      return best;
    }
    Sample aligned = aligned(head);
    if (isAlignedTable(aligned) && score(aligned) > bestScore) {
      return aligned;
    }
    return best != null ? best : Sample.of(head, Separator.at(','));
  }

  /** Adds the shares of the tail's rows that have the usual size, and of its cells with values. */
  private static double score(Sample sample) {
    if (sample.usualSize < 2) {
      return 0;
    }
    double even = sample.tail.stream().filter(line -> line.size() == sample.usualSize).count();
    double values =
        sample.tail.stream().mapToDouble(l -> 1.0 * l.values().cardinality() / l.size()).sum();
    return (even + values) / sample.tail.size() + headerScore(sample);
  }

  /** Half goes to a row of names that has a cell too few, as in R, or too many. */
  private static double headerScore(Sample sample) {
    int usual = sample.usualSize;
    List<Line> names =
        sample.lines.stream()
            .filter(line -> line.cells().size() > 1 && line.values().isEmpty())
            .toList();
    if (names.stream()
        .anyMatch(line -> line.size() >= sample.filledSize && line.cells().size() <= usual)) {
      return HEADER_SCORE;
    }
    return names.stream().anyMatch(line -> line.size() >= usual - 1) ? HEADER_SCORE / 2 : 0;
  }

  /** Splits at wide gaps where single spaces would put names and values out of step. */
  private static Sample aligned(Head head) throws IOException {
    Sample narrow = Sample.of(head, Separator.at(' '));
    Sample wide = Sample.of(head, Separator.WIDE_GAPS);
    Line header = evenHeader(wide);
    List<String> cells = wide.tail.stream().flatMap(line -> line.cells().stream()).toList();
    boolean needsWide =
        header != null
            && cells.stream().noneMatch(SeparatorFinder::holdsSeveralValues)
            && wide.tail.stream().anyMatch(line -> !wordCounts(line).equals(wordCounts(header)))
            && (evenHeader(narrow) == null
                || cells.stream().anyMatch(cell -> cell.contains(" ") && Looks.likeTime(cell)));
    return needsWide ? wide : narrow;
  }

  /** Returns a row of words that has as many cells as every row of the tail, if there is one. */
  private static @Nullable Line evenHeader(Sample sample) {
    int size = sample.usualSize;
    if (size < 2 || sample.tail.stream().anyMatch(line -> line.size() != size)) {
      return null;
    }
    return sample.lines.stream()
        .filter(line -> line.size() == size && line.values().isEmpty())
        .filter(line -> line.cells().stream().noneMatch(SeparatorFinder::holdsSeveralValues))
        .findFirst()
        .orElse(null);
  }

  private static List<Integer> wordCounts(Line line) {
    return line.cells().stream().map(cell -> cell.split(" ", -1).length).toList();
  }

  private static boolean holdsSeveralValues(String cell) {
    return !Looks.likeTime(cell)
        && Arrays.stream(cell.split(" ", -1)).filter(Looks::likeValue).count() > 1;
  }

  /** Spaces also part the words of one column, so they count only beside values. */
  private static boolean isAlignedTable(Sample sample) {
    List<Line> tail = sample.tail;
    return 2 * tail.stream().filter(line -> !line.values().isEmpty()).count() > tail.size()
        && !tail.stream().allMatch(line -> Looks.likeTime(String.join(" ", line.cells())));
  }
}
