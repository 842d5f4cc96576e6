package dev.sluice.formats.input;

import static dev.sluice.formats.input.DecimalMark.COMMA;
import static dev.sluice.formats.input.DecimalMark.POINT;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a whole table says of its decimal mark, for the columns that cannot say themselves.
 *
 * @param given the user's word, which is final
 * @param proven the marks that some column's fractions need
 */
record Decimals(@Nullable DecimalMark given, Set<DecimalMark> proven, char delimiter) {
  /** Returns whether cells that only this mark can read are numbers, rather than lists or ids. */
  boolean allow(DecimalMark mark, boolean hasFractions) {
    if (given != null || mark == POINT) {
      return given == null || given == mark;
    } else if (hasFractions) {
      return delimiter != ',' || !proven.contains(POINT);
    }
    // 192.168.100.200 is a number only among decimal commas.
    return proven.equals(Set.of(COMMA));
  }

  /** Returns the mark for a number such as 1,234 or 1.234, or null if nothing settles it. */
  @Nullable DecimalMark resolve(String number) {
    boolean hasPoint = number.indexOf('.') >= 0;
    if (given != null) {
      return given;
    } else if (proven.equals(Set.of(POINT))) {
      return POINT;
    } else if (proven.equals(Set.of(COMMA))) {
      return hasPoint && delimiter == ',' ? null : COMMA;
    }
    // Semicolons are what spreadsheets write where the point groups thousands.
    return hasPoint && delimiter != ';' ? POINT : null;
  }
}
