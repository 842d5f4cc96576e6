package dev.sluice.formats.input;

import java.util.regex.Pattern;

/** The families of input. */
public enum InputFormat {
  /** A table with a header, whatever separates its cells. */
  CSV,
  /** Objects, one after another or in arrays. */
  JSON;

  // Comments may come first. An object may also open the second line, after one that was cut off.
  // A title such as "[Logger 4]" or "[2026 survey]" is no array.
  private static final Pattern JSON_START =
      Pattern.compile(
          """
          (?: \\s*+ (?:\\#|//) .*+ )*+ [\\s\\x1E]*+
          (?: \\{ | \\[ \\s*+ (?: [\\]{\\["] | [-\\d.]++ \\s*+ [,\\]] | \\z ) )
          | .*+ \\R \\{ \\s*+ "
          """,
          Pattern.COMMENTS);

  static InputFormat of(String head) {
    return JSON_START.matcher(head).lookingAt() ? JSON : CSV;
  }
}
