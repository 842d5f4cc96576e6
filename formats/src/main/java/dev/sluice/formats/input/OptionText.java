package dev.sluice.formats.input;

import dev.sluice.formats.time.TimeParser;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the parts of {@link InputOptions} from what users type, where null is what they left out.
 * Each method throws {@link IllegalArgumentException}, naming the option and the cure.
 */
public final class OptionText {
  private OptionText() {}

  /** Reads {@code --encoding}. */
  public static @Nullable Charset charset(@Nullable String encoding) {
    try {
      return encoding == null ? null : Charset.forName(encoding);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "--encoding: there is no '" + encoding + "'; try UTF-8, UTF-16 or windows-1252", e);
    }
  }

  /** Reads {@code --time}, {@code --time-format} and {@code --zone}. */
  public static InputOptions.Time time(
      List<String> fields, @Nullable String format, @Nullable String zone) {
    if (fields.isEmpty() && (format != null || zone != null)) {
      throw new IllegalArgumentException("--time-format and --zone need --time FIELD");
    }
    try {
      ZoneId zoneId = zone == null ? ZoneOffset.UTC : ZoneId.of(zone);
      if (format != null) {
        TimeParser.of(format, zoneId);
      }
      return new InputOptions.Time(fields, format, zoneId);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "--zone: there is no '"
              + zone
              + "'; give a place, as Europe/Oslo, or an offset, as +01:00",
          e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "--time-format: " + e.getMessage() + "; it takes Java's patterns, as 'd/M/yyyy H:mm'", e);
    }
  }

  /** Reads the options that lay out a table. */
  public static InputOptions.Table table(
      @Nullable String delimiter,
      @Nullable DecimalMark decimal,
      @Nullable Integer headerLine,
      @Nullable Integer bodyLine,
      List<String> columns,
      boolean shortRows) {
    if ((headerLine != null && headerLine < 1) || (bodyLine != null && bodyLine < 1)) {
      throw new IllegalArgumentException("--header and --body count lines from 1");
    }
    return new InputOptions.Table(
        delimiter == null ? null : character(delimiter),
        decimal,
        headerLine,
        bodyLine,
        columns.stream().map(String::strip).toList(),
        shortRows);
  }

  private static char character(String name) {
    if (name.equals("tab") || name.equals("\\t")) {
      return '\t';
    } else if (name.equals("space")) {
      return ' ';
    } else if (!name.matches("[^\"\\r\\n]") || name.length() > 1) {
      throw new IllegalArgumentException(
          "--delimiter takes one character but a quote, or tab or space");
    }
    return name.charAt(0);
  }
}
