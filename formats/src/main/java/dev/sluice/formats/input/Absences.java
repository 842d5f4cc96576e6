package dev.sluice.formats.input;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The values that stand for no value: the usual marks, and those that the user names. */
final class Absences {
  private static final Set<String> MARKS =
      Set.of(
          "NA",
          "N/A",
          "N.A.",
          "NAN",
          "-NAN",
          "+NAN",
          "NAN(IND)",
          "-NAN(IND)",
          "1.#QNAN",
          "-1.#QNAN",
          "-1.#IND",
          "1.#INF",
          "-1.#INF",
          "NULL",
          "NONE",
          "NIL",
          "<NA>",
          "\\N",
          "-",
          "--",
          "---",
          "\u2013",
          "\u2014",
          ".",
          "?",
          "INF",
          "+INF",
          "-INF",
          "INFINITY",
          "+INFINITY",
          "-INFINITY",
          "#N/A",
          "#N/D",
          "#NV",
          "#WERT!",
          "#DIV/0!",
          "#VALUE!",
          "#NUM!",
          "#REF!",
          "#NAME?",
          "#NULL!");
  private static final int MAX_MARK_CHARS = 9;

  private final Set<String> texts;
  private final double[] numbers;

  Absences(List<String> named) {
    texts = Set.copyOf(named);
    Numeral numeral = new Numeral();
    numbers =
        named.stream()
            .filter(text -> !text.isEmpty())
            .filter(
                text ->
                    numeral.read(
                        text.toCharArray(),
                        0,
                        text.length(),
                        text.contains(",") ? DecimalMark.COMMA : DecimalMark.POINT))
            .mapToDouble(unused -> numeral.doubleValue())
            .toArray();
  }

  /** Returns whether text is a usual mark. In a column of text, it is text like any other. */
  static boolean isMark(String text) {
    return text.length() <= MAX_MARK_CHARS && MARKS.contains(text.toUpperCase(Locale.ROOT));
  }

  boolean anyNamed() {
    return !texts.isEmpty();
  }

  boolean isNamed(String text) {
    return texts.contains(text);
  }

  /** Returns whether the user named this number, however it is written. */
  boolean isNamed(double number) {
    for (double named : numbers) {
      if (named == number) {
        return true;
      }
    }
    return false;
  }
}
