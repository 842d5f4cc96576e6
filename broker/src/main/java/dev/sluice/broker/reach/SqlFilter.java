package dev.sluice.broker.reach;

import dev.sluice.broker.topic.Percent;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query in the form of a topic filter.
 *
 * <p>Clients refuse a filter with {@code +} or {@code #} inside a level, so these may be written
 * {@code %2B} and {@code %23}. No other escape is read, and none in a pattern after LIKE, since
 * {@code %} means something there. A query whose spaces are all written {@code %20} is taken to be
 * percent-encoded throughout.
 *
 * @param topic what its rows are published under: a topic name that the filter matches, if the
 *     filter is a valid one
 */
record SqlFilter(String sql, String topic) {
  static final String PREFIX = "$sql/";

  private static final Pattern ENCODED = Pattern.compile("(?=.*%20)\\S*");
  private static final Pattern ESCAPE = Pattern.compile("%2[Bb]|%23");

  /** A pattern after LIKE, other quoted text, or an escape outside both. */
  private static final Pattern TOKEN =
      Pattern.compile("(?i)(\\bLIKE\\s*+(?:'[^']*+')++)|'[^']*+'|\"[^\"]*+\"|" + ESCAPE);

  /**
   * Reads a filter that starts with the prefix.
   *
   * @throws IllegalArgumentException if it is percent-encoded, but not properly
   */
  static SqlFilter of(String filter) {
    String text = filter.substring(PREFIX.length());
    String sql =
        ENCODED.matcher(text).matches()
            ? Percent.decode(text)
            : TOKEN.matcher(text).replaceAll(SqlFilter::read);
    return new SqlFilter(sql, Percent.escapeWildcards(filter));
  }

  private static String read(MatchResult token) {
    return Matcher.quoteReplacement(
        token.group(1) != null
            ? token.group()
            : ESCAPE.matcher(token.group()).replaceAll(escape -> Percent.decode(escape.group())));
  }
}
