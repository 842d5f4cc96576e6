package dev.sluice.formats.time;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;

/** Prints times as {@link java.time.Instant} does, without its formatter's cost. */
public final class IsoTime {
  /** The most bytes that a time takes. */
  public static final int MAX_LENGTH = 30;

  private static final byte[] TEMPLATE = "0000-00-00T00:00:00.".getBytes(US_ASCII);

  private IsoTime() {}

  /** Returns a time in UTC, with 0, 3, 6 or 9 digits of a second. */
  public static String format(long epochNanos) {
    byte[] text = new byte[MAX_LENGTH];
    return new String(text, 0, format(epochNanos, text), US_ASCII);
  }

  /** Writes a time at the start of an array, and returns its length. */
  public static int format(long epochNanos, byte[] into) {
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(epochNanos, Nanos.DAY));
    long nanoOfDay = Math.floorMod(epochNanos, Nanos.DAY);
    int second = (int) (nanoOfDay / Nanos.SECOND);
    int nano = (int) (nanoOfDay % Nanos.SECOND);
    System.arraycopy(TEMPLATE, 0, into, 0, TEMPLATE.length);
    put(into, 0, 4, date.getYear());
    put(into, 5, 7, date.getMonthValue());
    put(into, 8, 10, date.getDayOfMonth());
    put(into, 11, 13, second / 3600);
    put(into, 14, 16, second / 60 % 60);
    put(into, 17, 19, second % 60);
    int end = 19;
    if (nano != 0) {
      put(into, 20, 29, nano);
      end = nano % 1_000_000 == 0 ? 23 : nano % 1000 == 0 ? 26 : 29;
    }
    into[end] = 'Z';
    return end + 1;
  }

  private static void put(byte[] into, int from, int to, int value) {
    int rest = value;
    for (int i = to - 1; i >= from; i--) {
      into[i] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
  }
}
