package dev.sluice.formats.time;

import java.time.LocalDate;
import java.time.YearMonth;
import org.jspecify.annotations.Nullable;

/** The ways to read the three numbers of a date. */
enum DateOrder {
  DAY_FIRST(2, 1, 0),
  MONTH_FIRST(2, 0, 1),
  YEAR_FIRST(0, 1, 2);

  /** As in POSIX, two digits from this up are a year of the 1900s. */
  static final int PIVOT_YEAR = 69;

  private final int yearAt;
  private final int monthAt;
  private final int dayAt;

  DateOrder(int yearAt, int monthAt, int dayAt) {
    this.yearAt = yearAt;
    this.monthAt = monthAt;
    this.dayAt = dayAt;
  }

  /** Returns the date that three runs of digits give in this order, or null if there is none. */
  @Nullable LocalDate read(String[] parts) {
    int yearDigits = parts[yearAt].length();
    if ((yearDigits != 2 && yearDigits != 4) || parts[dayAt].length() > 2) {
      return null;
    }
    int year = Integer.parseInt(parts[yearAt]);
    int month = Integer.parseInt(parts[monthAt]);
    int day = Integer.parseInt(parts[dayAt]);
    if (yearDigits == 2) {
      year += year < PIVOT_YEAR ? 2000 : 1900;
    }
    boolean valid = month >= 1 && month <= 12 && YearMonth.of(year, month).isValidDay(day);
    return valid ? LocalDate.of(year, month, day) : null;
  }

  /** Returns the pattern that reads such a date in this order. */
  String pattern(String[] parts, String separator) {
    String[] letters = new String[3];
    letters[yearAt] = "y".repeat(parts[yearAt].length());
    letters[monthAt] = "M";
    letters[dayAt] = "d";
    return String.join(separator, letters);
  }
}
