package dev.sluice.predicate.box;

import dev.sluice.readings.Column;

/** A family of values that compare with each other. Every cell lies in exactly one. */
public enum Domain {
  /** The field is missing or null. */
  ABSENT,
  /** The boolean false. */
  FALSE,
  /** The boolean true. */
  TRUE,
  /** Integers and doubles, on one exact line. */
  NUMBER,
  /** Times. */
  TIME,
  /** Text, in the order of code points. */
  TEXT,
  /** Bytes, lists and maps, which no comparison tells apart. */
  OTHER;

  /** Returns the domain of one cell. */
  public static Domain of(Column column, int row) {
    return switch (column.kind(row)) {
      case ABSENT, NULL -> ABSENT;
      case BOOLEAN -> column.words()[row] == 0 ? FALSE : TRUE;
      case INTEGER, DOUBLE -> NUMBER;
      case TIME -> TIME;
      case TEXT -> TEXT;
      case BYTES, NESTED -> OTHER;
    };
  }

  /** Returns whether a side can hold part of this domain, rather than all or none of it. */
  public boolean isOrdered() {
    return this == NUMBER || this == TIME || this == TEXT;
  }
}
