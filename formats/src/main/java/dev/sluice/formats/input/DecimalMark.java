package dev.sluice.formats.input;

/** What comes before a number's fraction. The other mark may then group its thousands. */
public enum DecimalMark {
  /** As in 1,234.5. */
  POINT('.', ','),
  /** As in 1.234,5. */
  COMMA(',', '.');

  final char fraction;
  final char grouping;

  DecimalMark(char fraction, char grouping) {
    this.fraction = fraction;
    this.grouping = grouping;
  }
}
