package dev.sluice.formats.input;

/**
 * What parts the cells of a row.
 *
 * @param delimiter a space stands for any run of them
 * @param quote what may enclose a cell
 * @param paddedQuotes whether blanks may lie between a delimiter and a quote
 * @param wideGaps whether it takes two spaces, so that a cell may hold single ones
 */
record Separator(char delimiter, char quote, boolean paddedQuotes, boolean wideGaps) {
  static final Separator WIDE_GAPS = new Separator(' ', '"', false, true);

  static Separator at(char delimiter) {
    return new Separator(delimiter, '"', false, false);
  }

  Separator withPaddedQuotes() {
    return new Separator(delimiter, quote, true, wideGaps);
  }

  Separator withSingleQuotes() {
    return new Separator(delimiter, '\'', paddedQuotes, wideGaps);
  }

  boolean isAligned() {
    return delimiter == ' ';
  }

  String describe() {
    return switch (delimiter) {
      case ',' -> "commas";
      case ';' -> "semicolons";
      case '\t' -> "tabs";
      case '|' -> "bars";
      case ' ' -> wideGaps ? "two or more spaces" : "spaces";
      default -> "'" + delimiter + "'";
    };
  }
}
