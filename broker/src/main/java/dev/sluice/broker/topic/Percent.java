package dev.sluice.broker.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Percent-escapes, for text in and around topic filters, where a plus sign is never a space. */
public final class Percent {
  private static final Pattern STRAY = Pattern.compile("%(?!\\p{XDigit}{2})");
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final HexFormat HEX = HexFormat.of().withPrefix("%");

  private Percent() {}

  /** Makes text fit for a topic name. */
  public static String escapeWildcards(String text) {
    return text.replace("+", "%2B").replace("#", "%23");
  }

  /** Makes text one level of a topic name, from which {@link #decode} gives it back. */
  public static String level(String text) {
    return escapeWildcards(text.replace("%", "%25")).replace("/", "%2F");
  }

  /**
   * Reads every escape, as UTF-8.
   *
   * @throws IllegalArgumentException if a percent sign starts none; it does not show the text
   */
  public static String decode(String text) {
    if (STRAY.matcher(text).find()) {
      throw new IllegalArgumentException("in percent-encoded text, write % as %25");
    }
    return ESCAPES
        .matcher(text)
        .replaceAll(run -> Matcher.quoteReplacement(new String(HEX.parseHex(run.group()), UTF_8)));
  }
}
