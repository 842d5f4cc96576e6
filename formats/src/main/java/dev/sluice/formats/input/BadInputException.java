package dev.sluice.formats.input;

import java.io.IOException;

/** The input is wrong or ambiguous. The message names the place, the cause and any cure. */
public final class BadInputException extends IOException {
  private static final int MAX_QUOTED_CHARS = 60;

  BadInputException(String message) {
    super(message);
  }

  BadInputException(long line, String message) {
    this("line " + line + ": " + message);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** Returns the user's text as a message shows it. */
  static String quote(String text) {
    boolean cut = text.length() > MAX_QUOTED_CHARS;
    return "'" + (cut ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text) + "'";
  }
}
