package dev.sluice.proto;

import dev.sluice.readings.Kind;
import java.util.Arrays;
import java.util.List;

/** The cells of a column that are written together. The codes are part of the format. */
enum Group {
  ABSENT(0, Kind.ABSENT),
  INTEGER(1, Kind.INTEGER),
  DOUBLE(2, Kind.DOUBLE),
  /**
   * Doubles, of which the whole ones stand for integers. A sensor that writes 20.9, 21, 21.1 is
   * thus one smooth sequence, and spends nothing on saying which cell is which.
   */
  NUMBER(3, Kind.DOUBLE),
  TEXT(4, Kind.TEXT),
  TIME(5, Kind.TIME),
  BOOLEAN(6, Kind.BOOLEAN),
  NULL(7, Kind.NULL),
  NESTED(8, Kind.NESTED),
  BYTES(9, Kind.BYTES);

  /** All of them, by code. */
  static final List<Group> ALL = List.of(values());

  private static final Group[] BY_KIND = new Group[Kind.values().length];

  static {
    Arrays.stream(values()).filter(g -> g != NUMBER).forEach(g -> BY_KIND[g.kind.code()] = g);
  }

  final int code;
  final Kind kind;

  Group(int code, Kind kind) {
    this.code = code;
    this.kind = kind;
  }

  static Group ofKind(int kindCode) {
    return BY_KIND[kindCode];
  }

  /** Returns the first group of a set that has a bit for each code. */
  static Group firstOf(int set) {
    return ALL.get(Integer.numberOfTrailingZeros(set));
  }

  int bit() {
    return 1 << code;
  }
}
