package dev.sluice.formats.input;

import dev.sluice.readings.Values;
import java.io.IOException;

/** The input is wrong or ambiguous. The message names the place, the cause and any cure. */
public final class BadInputException extends IOException {
  private static final int MAX_QUOTED_CHARS = 60;

  private final long line;

  BadInputException(String message) {
    super(message);
    line = 0;
  }

  BadInputException(long line, String message) {
    super("line " + line + ": " + message);
    this.line = line;
  }

  /** Returns the line at fault, from 1; or 0 if the fault is the whole input's. */
  public long line() {
    return line;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** Returns the user's text as a message shows it. */
  static String quote(String text) {
    return "'" + Values.abridge(text, MAX_QUOTED_CHARS, "...") + "'";
  }
}
