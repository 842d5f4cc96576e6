package dev.sluice.predicate.index;

import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import org.jspecify.annotations.Nullable;

/**
 * One field's values of one kind, laid along the doubles.
 *
 * @param prefixLength how many characters count, on the scale {@link Scale#PREFIX}; else 0
 */
record Axis(Path path, Scale scale, int prefixLength) {
  /** How a value gets its coordinate. */
  enum Scale {
    /** The nearest double. That keeps order, though neighbours beyond 2^53 may meet. */
    NUMBER,
    /** The double nearest to its nanoseconds. */
    TIME,
    /** 0 or 1. */
    BOOLEAN,
    /** Its code among the {@link TextCodes}. */
    TEXT,
    /** A hash of the text's first characters. */
    PREFIX
  }

  private static final byte BOOLEAN = Kind.BOOLEAN.code();
  private static final byte INTEGER = Kind.INTEGER.code();
  private static final byte DOUBLE = Kind.DOUBLE.code();
  private static final byte TIME = Kind.TIME.code();
  private static final byte TEXT = Kind.TEXT.code();

  boolean isOfText() {
    return scale == Scale.TEXT || scale == Scale.PREFIX;
  }

  /** Returns a cell's coordinate, never -0.0; or NaN, which no tile holds, if it has none. */
  double coordinate(Column column, int row, TextCodes texts) {
    byte kind = column.kinds()[row];
    long word = column.words()[row];
    if (scale == Scale.NUMBER) {
      if (kind == DOUBLE) {
        return Double.longBitsToDouble(word) + 0.0;
      }
      return kind == INTEGER ? (double) word : Double.NaN;
    } else if (scale == Scale.TIME || scale == Scale.BOOLEAN) {
      return kind == (scale == Scale.TIME ? TIME : BOOLEAN) ? (double) word : Double.NaN;
    } else if (kind != TEXT) {
      return Double.NaN;
    }
    String text = (String) column.objects()[(int) word];
    return scale == Scale.TEXT ? texts.find(text) : prefixCoordinate(text, prefixLength);
  }

  // Written out, since a record's own are method handles, which are slow until they are compiled.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Axis axis
        && scale == axis.scale
        && prefixLength == axis.prefixLength
        && path.equals(axis.path);
  }

  @Override
  public int hashCode() {
    return 31 * path.hashCode() + scale.name().hashCode() + prefixLength;
  }

  /** Returns a text's coordinate on the scale {@link Scale#PREFIX}, or NaN if it is too short. */
  static double prefixCoordinate(String text, int length) {
    if (text.length() < length) {
      return Double.NaN;
    }
    long hash = 0;
    for (int i = 0; i < length; i++) {
      hash = (hash + text.charAt(i)) * 0x9E3779B97F4A7C15L;
    }
    return (double) hash;
  }
}
