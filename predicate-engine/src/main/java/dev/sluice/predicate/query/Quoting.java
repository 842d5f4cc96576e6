package dev.sluice.predicate.query;

import dev.sluice.readings.Envelope;
import java.util.Locale;
import java.util.Set;

/** Puts text and names into SQL so that they stay text and names, and takes them out again. */
final class Quoting {
  /** The words that Sluice reserves, and those of other SQL engines, which may be given a cover. */
  private static final Set<String> KEYWORDS =
      Set.of(
          """
          SELECT FROM WHERE AS AND OR NOT IN IS NULL LIKE BETWEEN TRUE FALSE CASE WHEN THEN ELSE \
          END JOIN ON WITHIN WINDOW GROUP BY HAVING DEDUP ADD ALL ALTER AUTOINCREMENT CAST CHECK \
          COLLATE COMMIT CONSTRAINT CREATE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP DEFAULT \
          DEFERRABLE DELETE DISTINCT DROP ESCAPE EXCEPT EXISTS FOREIGN INDEX INSERT INTERSECT INTO \
          ISNULL LIMIT NOTHING NOTNULL ORDER PRIMARY RAISE REFERENCES RETURNING SET TABLE TO \
          TRANSACTION UNION UNIQUE UPDATE USING VALUES WITH\
          """
              .split(" ", -1));

  private Quoting() {}

  static String text(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  static String name(String name) {
    return isPlain(name) ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Returns the name of a field, or of a column of the {@link Envelope}. */
  static String column(String name) {
    return Envelope.has(name) ? Envelope.shown(name) : name(name);
  }

  /** Returns what stands between a token's quotes, of either sort. */
  static String unquote(String token) {
    char quote = token.charAt(0);
    String inner = token.substring(1, token.length() - 1);
    return inner.indexOf(quote) < 0 ? inner : inner.replace("" + quote + quote, "" + quote);
  }

  private static boolean isPlain(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
      if (!letter && (i == 0 || c < '0' || c > '9')) {
        return false;
      }
    }
    return !name.isEmpty() && !KEYWORDS.contains(name.toUpperCase(Locale.ROOT));
  }
}
