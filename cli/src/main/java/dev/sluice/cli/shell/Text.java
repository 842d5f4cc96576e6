package dev.sluice.cli.shell;

import java.util.Locale;

/** Numbers for people to read. */
public final class Text {
  private Text() {}

  /** Returns a number with commas between its thousands. */
  public static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Returns a number and its noun, as "1 reading" or "2,000 readings". */
  public static String count(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Returns a size in decimal units, as "950 B" or "12.3 kB". */
  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    double size = bytes / 1000.0;
    int unit = 0;
    for (; size >= 999.95; unit++) {
      size /= 1000;
    }
    return String.format(Locale.ROOT, "%.1f %cB", size, "kMGTPE".charAt(unit));
  }
}
