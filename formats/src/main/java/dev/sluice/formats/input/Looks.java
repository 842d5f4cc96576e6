package dev.sluice.formats.input;

import java.util.List;
import java.util.regex.Pattern;

/** Rough tests that tell a table's header from its body. They never decide a cell's value. */
final class Looks {
  private static final int MAX_CHARS = 40;
  private static final Pattern NUMBER =
      Pattern.compile("[-+\u2212]?[.,]?\\d[\\d.,\u00A0\u202F]*([eE][-+]?\\d+)?");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4}|\\d{1,2}[- /]\\p{Alpha}{3,9}[- /]\\d{2,4}|\\d{1,2}:\\d\\d)"
              + "([\\d\\s:.TZ+-]|,\\d+$|[AP]M|UTC|GMT)*");
  private static final Pattern UNIT =
      Pattern.compile(
          """
          [(\\[].*[)\\]] | [°º%‰µμ].* | \\p{L}{1,5}\\d?/\\p{L}{1,4}\\^?[-\\d²³]*
          | (?i: deg.* | units? | utc | gmt | y{2,4}\\b.* | dd\\b.* | hh\\b.* | percent | celsius )
          | [CFKVAWms] | [mk][VAWmg] | [hkM]?Pa | m?bar | k?Hz | k?Wh | pp[mb] | dBm? | lu?x | rpm
          | cm | ms | sec | min | mph | kts? | ft | psi | RH
          """,
          Pattern.COMMENTS);
  private static final List<String> TOTALS =
      List.of("total", "total:", "totals", "totals:", "grand total", "subtotal", "sum", "average");

  private Looks() {}

  static boolean likeValue(String cell) {
    return (cell.length() <= MAX_CHARS && NUMBER.matcher(cell).matches()) || likeTime(cell);
  }

  static boolean likeTime(String cell) {
    return cell.length() <= MAX_CHARS && TIME.matcher(cell).matches();
  }

  static boolean likeUnit(String cell) {
    return cell.length() <= MAX_CHARS && UNIT.matcher(cell).matches();
  }

  static boolean likeTotalsLabel(String cell) {
    for (String label : TOTALS) {
      if (label.equalsIgnoreCase(cell)) {
        return true;
      }
    }
    return false;
  }
}
