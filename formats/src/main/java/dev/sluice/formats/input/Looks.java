package dev.sluice.formats.input;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rough tests that tell a table's header from its body. They never decide a cell's value. */
final class Looks {
  private static final int MAX_CHARS = 40;
  private static final Pattern NUMBER =
      Pattern.compile("[-+\u2212]?[.,]?\\d[\\d.,\u00A0\u202F]*([eE][-+]?\\d+)?");
  private static final Pattern ODD_NUMBER =
      Pattern.compile(
          "\\d[\\d.,]*[-\u2212]|(?=.*[\\p{Nd}&&\\D])[-+\u2212\uFF0D]?[\\p{Nd}.,\uFF0C\uFF0E]+");
  private static final String CLOCK =
      "(\\d{1,2}([:.]\\d\\d){1,3}([.,]\\d+)?(\\h?[AaPp]\\.?[Mm]?\\.?)?"
          + "(\\ ?(Z|[A-Z]{3,4}))?(\\ ?[-+]\\d\\d:?\\d\\d|[-+]\\d\\d)?)";
  private static final Pattern TIME =
      Pattern.compile(
          """
          ( \\d{1,4}([-/.])\\d{1,2}\\2\\d{1,4} | \\d{1,2}[-\\ /]\\p{Alpha}{3,9}[-\\ /]\\d{2,4} )
          ( (T|_|,?\\ +) (?=\\d+:|\\d+\\.\\d\\d\\.) %1$s )?
          | (?=\\d+:) %1$s
          """
              .formatted(CLOCK),
          Pattern.COMMENTS);
  private static final Pattern TIME_NAME =
      Pattern.compile("(?i)time|date|datum|dato|zeit|stamp|stmp|fecha|hora|heure|tijd|^(ts?|tid)$");
  private static final Pattern UNIT =
      Pattern.compile(
          """
          [(\\[].*[)\\]] | [°º%‰µμ].* | \\p{L}{1,5}\\d?/\\p{L}{1,4}\\^?[-\\d²³]*
          | (?i: deg.* | units? | utc | gmt | y{2,4}\\b.* | dd\\b.* | hh\\b.* | percent | celsius
                | kelvin | fahrenheit | (metre|meter|second|volt|watt|count|pulse)s )
          | [CFKVAWms] | [mk][VAWmg] | [hkM]?Pa | m?bar | k?Hz | k?Wh | pp[mb] | dBm? | lu?x | rpm
          | cm | ms | sec | min | mph | kts? | ft | psi | RH
          """,
          Pattern.COMMENTS);
  private static final List<String> TOTALS =
      Stream.of("total", "totals", "grand total", "subtotal", "sum", "average", "summe", "gesamt")
          .flatMap(label -> Stream.of(label, label + ":"))
          .toList();
  private static final Pattern STATISTICS =
      Pattern.compile(
          "(?i)((min|max)(imum)?|mean|median|avg|moyenne|mittel(wert)?|summa|totaal|totale|std\\.? ?(dev)?|count)\\.?:?");

  private Looks() {}

  static boolean likeValue(String cell) {
    // Thousands of cells come here before any pattern's code is compiled.
    if (cell.isEmpty() || cell.length() > MAX_CHARS || Character.isLetter(cell.charAt(0))) {
      return false;
    }
    return isDigitsAndPoints(cell) || NUMBER.matcher(cell).matches() || likeTime(cell);
  }

  private static boolean isDigitsAndPoints(String cell) {
    char[] chars = cell.toCharArray();
    int start = chars.length > 1 && chars[0] == '-' ? 1 : 0;
    for (int i = start; i < chars.length; i++) {
      if ((chars[i] < '0' || chars[i] > '9') && (chars[i] != '.' || i == start)) {
        return false;
      }
    }
    return true;
  }

  /** Takes a number whose minus comes last, or whose digits are not ASCII. */
  static boolean likeOddNumber(String cell) {
    return cell.length() <= MAX_CHARS && ODD_NUMBER.matcher(cell).matches();
  }

  static boolean likeTime(String cell) {
    return cell.length() <= MAX_CHARS && TIME.matcher(cell).matches();
  }

  static boolean likeUnit(String cell) {
    return cell.length() <= MAX_CHARS && UNIT.matcher(cell).matches();
  }

  static boolean likeTimeName(String cell) {
    return cell.length() <= 2 * MAX_CHARS && TIME_NAME.matcher(cell).find();
  }

  static boolean likeTotalsLabel(String cell) {
    for (String label : TOTALS) {
      if (label.equalsIgnoreCase(cell)) {
        return true;
      }
    }
    return false;
  }

  /** Also takes labels, such as "max", that a column of text might hold as its values. */
  static boolean likeSummaryLabel(String cell) {
    return likeTotalsLabel(cell) || STATISTICS.matcher(cell).matches();
  }
}
