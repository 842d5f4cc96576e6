package dev.sluice.broker.edge;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** A link's budget: the bytes that may cross it, both ways together, in each period. */
public record Allowance(long bytes, Period period) {
  /** The smallest budget. A link's opening alone may take a good part of it. */
  public static final long MIN_BYTES = 10_000;

  /** A period of the calendar, in UTC. Weeks start on Monday. */
  public enum Period {
    DAY(ChronoUnit.DAYS),
    WEEK(ChronoUnit.WEEKS),
    MONTH(ChronoUnit.MONTHS);

    private final ChronoUnit unit;

    Period(ChronoUnit unit) {
      this.unit = unit;
    }

    /** Returns the first day of the period after the one that holds a day. */
    public LocalDate next(LocalDate day) {
      LocalDate first =
          switch (this) {
            case DAY -> day;
            case WEEK -> day.with(DayOfWeek.MONDAY);
            case MONTH -> day.withDayOfMonth(1);
          };
      return first.plus(1, unit);
    }
  }

  /** Checks the size. */
  public Allowance {
    if (bytes < MIN_BYTES) {
      throw new IllegalArgumentException("a link's budget is at least 10kB");
    }
  }
}
