package dev.sluice.formats.input;

import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user says of an input. Whatever is null is worked out from the input itself.
 *
 * @param skipBadLines whether a bad line goes to {@link InputListener#rejected}, and reading goes
 *     on
 * @param maxReadingBytes the {@link dev.sluice.readings.Batch#weight} past which a reading is bad
 */
public record InputOptions(
    @Nullable InputFormat format,
    @Nullable Charset encoding,
    Time time,
    Table table,
    Types types,
    boolean skipBadLines,
    int maxReadingBytes) {

  /**
   * Where readings keep their time.
   *
   * @param fields names or paths, whose values are joined by spaces; none if readings have no time
   * @param format as for {@link dev.sluice.formats.time.TimeParser#of}
   * @param zone holds for a time that names none
   */
  public record Time(List<String> fields, @Nullable String format, ZoneId zone) {
    /** Readings take the time of their arrival. */
    public static final Time NONE = new Time(List.of(), null, ZoneOffset.UTC);
  }

  /**
   * What the values cannot show of their own kinds.
   *
   * @param text fields that are text, however they look
   * @param number fields that are numbers, also with leading zeros or in JSON's quotes
   * @param absent values that stand for no value
   */
  public record Types(List<String> text, List<String> number, List<String> absent) {
    /** All is worked out from the input. */
    public static final Types DETECT = new Types(List.of(), List.of(), List.of());
  }

  /**
   * How a table is laid out.
   *
   * @param delimiter a space stands for any run of them
   * @param headerLine the line of the names, from 1
   * @param bodyLine the line of the first reading, from 1
   * @param columns the names, for a table that has no header or in place of those on {@code
   *     headerLine}
   * @param shortRows whether a row may leave out its last cells
   */
  public record Table(
      @Nullable Character delimiter,
      @Nullable DecimalMark decimal,
      @Nullable Integer headerLine,
      @Nullable Integer bodyLine,
      List<String> columns,
      boolean shortRows) {
    /** All is worked out from the input. */
    public static final Table DETECT = new Table(null, null, null, null, List.of(), false);
  }
}
