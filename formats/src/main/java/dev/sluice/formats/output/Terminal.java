package dev.sluice.formats.output;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UCharacter.EastAsianWidth;
import com.ibm.icu.lang.UProperty;

/** Prepares other people's text for a terminal. */
public final class Terminal {
  private static final int FIRST_COMBINING_MARK = 0x300;

  private Terminal() {}

  /**
   * Returns the text with whatever could move the cursor or reorder a line written as an escape.
   */
  public static String safe(String text) {
    if (text.chars().noneMatch(Terminal::isControl)) {
      return text;
    }
    StringBuilder safe = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> safe.append("\\n");
        case '\r' -> safe.append("\\r");
        case '\t' -> safe.append("\\t");
        default -> safe.append(isControl(c) ? "\\u%04x".formatted((int) c) : String.valueOf(c));
      }
    }
    return safe.toString();
  }

  /** Returns how many of a terminal's columns a safe text takes. */
  static int width(String text) {
    return text.codePoints().map(Terminal::width).sum();
  }

  private static int width(int codePoint) {
    if (codePoint < FIRST_COMBINING_MARK) {
      return 1;
    }
    int type = Character.getType(codePoint);
    if (type == Character.NON_SPACING_MARK || type == Character.FORMAT) {
      return 0;
    }
    int width = UCharacter.getIntPropertyValue(codePoint, UProperty.EAST_ASIAN_WIDTH);
    return width == EastAsianWidth.WIDE || width == EastAsianWidth.FULLWIDTH ? 2 : 1;
  }

  private static boolean isControl(int c) {
    boolean separatorOrBidi = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return Character.isISOControl(c) || separatorOrBidi;
  }
}
