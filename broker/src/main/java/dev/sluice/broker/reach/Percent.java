package dev.sluice.broker.reach;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Pattern;

/** Percent-escapes, for the characters that mean something in a topic filter. */
final class Percent {
  private static final Pattern STRAY = Pattern.compile("%(?!\\p{XDigit}{2})");

  private Percent() {}

  /** Makes text fit for a topic name. */
  static String escapeWildcards(String text) {
    return text.replace("+", "%2B").replace("#", "%23");
  }

  /** Makes text one level of a topic name, from which {@link #decode} gives it back. */
  static String level(String text) {
    return escapeWildcards(text.replace("%", "%25")).replace("/", "%2F");
  }

  /**
   * Reads every escape. A plus sign stays one.
   *
   * @throws IllegalArgumentException if a percent sign starts none
   */
  static String decode(String text) {
    if (STRAY.matcher(text).find()) {
      throw new IllegalArgumentException("in percent-encoded text, write % as %25");
    }
    return URLDecoder.decode(escapeWildcards(text), UTF_8);
  }
}
