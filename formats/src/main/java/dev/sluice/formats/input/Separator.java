package dev.sluice.formats.input;

/**
 * What parts the cells of a row.
 *
 * @param delimiter a space stands for any run of them
 * @param paddedQuotes whether blanks may lie between a delimiter and a quote
 */
record Separator(char delimiter, boolean paddedQuotes) {
  boolean isAligned() {
    return delimiter == ' ';
  }

  String describe() {
    return switch (delimiter) {
      case ',' -> "commas";
      case ';' -> "semicolons";
      case '\t' -> "tabs";
      case '|' -> "bars";
      case ' ' -> "spaces";
      default -> "'" + delimiter + "'";
    };
  }
}
