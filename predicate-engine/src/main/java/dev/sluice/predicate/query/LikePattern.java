package dev.sluice.predicate.query;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The pattern after LIKE, in which {@code %} stands for any text and {@code _} for one code point.
 *
 * <p>Matching returns only to the latest {@code %}, since an earlier one could match nothing that
 * the latest cannot. So it takes at worst the text's length times the pattern's, where a regular
 * expression can take exponential time.
 */
public final class LikePattern {
  private static final int ANY_TEXT = -1;
  private static final int ANY_ONE = -2;

  private final String source;
  private final String escape;
  private final String prefix;

  // What follows the prefix: code points and the two marks above.
  private final int[] rest;

  /**
   * Reads a pattern.
   *
   * @param escape the character that makes the next one stand for itself, or empty for none
   * @throws IllegalArgumentException if the escape is longer, or the pattern ends in it
   */
  public LikePattern(String source, String escape) {
    if (escape.codePointCount(0, escape.length()) > 1) {
      throw new IllegalArgumentException("ESCAPE takes one character");
    }
    this.source = source;
    this.escape = escape;
    int[] parts = new int[source.length()];
    int count = 0;
    boolean escaped = false;
    for (int at = 0; at < source.length(); ) {
      int next = source.codePointAt(at);
      at += Character.charCount(next);
      if (!escaped && !escape.isEmpty() && next == escape.codePointAt(0)) {
        escaped = true;
        continue;
      }
      int part = escaped ? next : next == '%' ? ANY_TEXT : next == '_' ? ANY_ONE : next;
      if (part != ANY_TEXT || count == 0 || parts[count - 1] != ANY_TEXT) {
        parts[count++] = part;
      }
      escaped = false;
    }
    if (escaped) {
      throw new IllegalArgumentException(
          "the pattern ends in its escape character; write that twice to match it");
    }
    int plain = 0;
    while (plain < count && parts[plain] >= 0) {
      plain++;
    }
    prefix = new String(parts, 0, plain);
    rest = Arrays.copyOfRange(parts, plain, count);
  }

  /** Returns the text that every match starts with. */
  public String prefix() {
    return prefix;
  }

  /** Returns whether the {@link #prefix} is the only match. */
  public boolean isExact() {
    return rest.length == 0;
  }

  /** Returns whether all text that starts with the {@link #prefix} matches. */
  public boolean isPrefix() {
    return rest.length == 1 && rest[0] == ANY_TEXT;
  }

  /** Returns whether the whole text fits the pattern, case included. */
  public boolean matches(String text) {
    if (!text.startsWith(prefix)) {
      return false;
    }
    int at = prefix.length();
    int part = 0;
    int retryPart = -1;
    int retryAt = 0;
    while (true) {
      if (part < rest.length && rest[part] == ANY_TEXT) {
        if (++part == rest.length) {
          return true;
        }
        retryPart = part;
        retryAt = at;
      } else if (at == text.length()) {
        return part == rest.length;
      } else if (part < rest.length
          && (rest[part] == ANY_ONE || rest[part] == text.codePointAt(at))) {
        at += Character.charCount(text.codePointAt(at));
        part++;
      } else if (retryPart < 0) {
        return false;
      } else {
        retryAt += Character.charCount(text.codePointAt(retryAt));
        at = retryAt;
        part = retryPart;
      }
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LikePattern pattern
        && source.equals(pattern.source)
        && escape.equals(pattern.escape);
  }

  @Override
  public int hashCode() {
    return source.hashCode();
  }

  /** Returns the pattern as it follows LIKE in SQL. */
  @Override
  public String toString() {
    return Quoting.text(source) + (escape.isEmpty() ? "" : " ESCAPE " + Quoting.text(escape));
  }
}
