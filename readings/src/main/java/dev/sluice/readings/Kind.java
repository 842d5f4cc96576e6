package dev.sluice.readings;

/** What one cell of a {@link Column} holds, and so what its word means. */
public enum Kind {
  /** The reading has no such field. The word is 0. */
  ABSENT,
  /** The field was published as null. Queries treat it as absent. The word is 0. */
  NULL,
  /** The word is 0 or 1. */
  BOOLEAN,
  /** The word is the value. */
  INTEGER,
  /** The word is the raw bits of a finite double. */
  DOUBLE,
  /** The word is nanoseconds since the epoch. */
  TIME,
  /** The word indexes a {@link String} in the column's objects. */
  TEXT,
  /** The word indexes a {@code byte[]} in the column's objects. */
  BYTES,
  /** The word indexes a {@link java.util.List} or {@link java.util.Map} of {@link Values}. */
  NESTED;

  private static final Kind[] BY_CODE = values();

  /** Returns the kind that has this {@link #code}. */
  public static Kind of(int code) {
    return BY_CODE[code];
  }

  /** Returns the byte that stands for this kind in {@link Column#kinds}. */
  @SuppressWarnings("EnumOrdinal") // Codes live in memory only; the codec has its own.
  public byte code() {
    return (byte) ordinal();
  }

  /** Returns this kind's bit in {@link Column#kindMask}. */
  public int bit() {
    return 1 << code();
  }

  /** Returns whether the word is an index into {@link Column#objects}. */
  public boolean isObject() {
    return code() >= TEXT.code();
  }
}
