package dev.sluice.formats.time;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * The fast path, for the one layout that most times have: {@code 2026-01-31T09:00:00}, perhaps with
 * a space for the T, a fraction, and Z or {@code +01:00}. {@link WrittenTime} reads all of these
 * too, and whatever this declines.
 */
final class IsoScanner {
  /** Stands for a text of another layout. */
  static final long DECLINED = Long.MIN_VALUE;

  private static final int FIXED_LENGTH = 19;

  private IsoScanner() {}

  static long scan(char[] text, int from, int to, WallClock clock) {
    if (to - from < FIXED_LENGTH
        || text[from + 4] != '-'
        || text[from + 7] != '-'
        || (text[from + 10] != 'T' && text[from + 10] != ' ')
        || text[from + 13] != ':'
        || text[from + 16] != ':') {
      return DECLINED;
    }
    int century = pair(text, from, 99);
    int years = pair(text, from + 2, 99);
    int month = pair(text, from + 5, 12);
    int day = pair(text, from + 8, 31);
    int hour = pair(text, from + 11, 23);
    int minute = pair(text, from + 14, 59);
    int second = pair(text, from + 17, 59);
    int year = 100 * century + years;
    if ((century | years | (month - 1) | (day - 1) | hour | minute | second) < 0
        || day > Month.of(month).length(Year.isLeap(year))) {
      return DECLINED;
    }
    long nanoOfDay = (hour * 3600L + minute * 60L + second) * Nanos.SECOND;
    int at = from + FIXED_LENGTH;
    if (at + 1 < to && text[at] == '.') {
      long unit = Nanos.SECOND;
      for (at++; at < to && text[at] >= '0' && text[at] <= '9'; at++) {
        unit /= 10;
        nanoOfDay += (text[at] - '0') * unit;
      }
    }
    long local = Nanos.of(LocalDate.of(year, month, day), nanoOfDay);
    return at == to ? clock.toEpoch(local) : withOffset(local, text, at, to);
  }

  private static long withOffset(long local, char[] text, int at, int to) {
    if (to - at == 1 && text[at] == 'Z') {
      return local;
    } else if (to - at != 6 || (text[at] != '+' && text[at] != '-') || text[at + 3] != ':') {
      return DECLINED;
    }
    int hours = pair(text, at + 1, 17);
    int minutes = pair(text, at + 4, 59);
    int seconds = hours * 3600 + minutes * 60;
    return (hours | minutes) < 0
        ? DECLINED
        : Nanos.atOffset(local, text[at] == '-' ? -seconds : seconds);
  }

  /** Returns two digits as a number, or -1 if they are no digits or exceed the most. */
  private static int pair(char[] text, int at, int most) {
    int tens = text[at] - '0';
    int ones = text[at + 1] - '0';
    int value = 10 * tens + ones;
    return (tens | ones) < 0 || ones > 9 || value > most ? -1 : value;
  }
}
