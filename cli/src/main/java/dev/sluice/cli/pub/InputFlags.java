package dev.sluice.cli.pub;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.formats.input.DecimalMark;
import dev.sluice.formats.input.InputFormat;
import dev.sluice.formats.input.InputOptions;
import dev.sluice.formats.input.OptionText;
import dev.sluice.proto.Protocol;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what cannot be told from an input itself. */
final class InputFlags {
  @Option(
      names = "--time",
      paramLabel = "FIELD",
      description =
          "The field or path that holds each reading's time (default: its arrival). Repeat it for"
              + " a date and a time kept apart.")
  List<String> time = new ArrayList<>();

  @Option(
      names = "--time-format",
      paramLabel = "PATTERN",
      description =
          "A Java pattern such as 'd/M/yyyy H:mm', or seconds, millis, micros, nanos or"
              + " spreadsheet.")
  @Nullable String timeFormat;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "The zone of times that name none, as Europe/Oslo or +01:00 (default: UTC).")
  @Nullable String zone;

  @Option(
      names = "--text",
      paramLabel = "FIELD",
      description = "A field that is text, however it looks. May be repeated.")
  List<String> text = new ArrayList<>();

  @Option(
      names = "--number",
      paramLabel = "FIELD",
      description = "A field that is a number, even as 007 or in JSON's quotes. May be repeated.")
  List<String> number = new ArrayList<>();

  @Option(
      names = "--absent",
      paramLabel = "VALUE",
      description = "A value that stands for no value, such as -999. May be repeated.")
  List<String> absent = new ArrayList<>();

  @Option(names = "--format", paramLabel = "csv|json", description = "Default: detected.")
  @Nullable InputFormat format;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Default: UTF-8, UTF-16 or Windows-1252, detected.")
  @Nullable String encoding;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "CSV: what parts the cells; also tab or space (default: detected).")
  @Nullable String delimiter;

  @Option(
      names = "--decimal",
      paramLabel = "point|comma",
      description = "CSV: the decimal mark (default: detected).")
  @Nullable DecimalMark decimal;

  @Option(
      names = "--header",
      paramLabel = "LINE",
      description = "CSV: the line of the columns' names (default: detected).")
  @Nullable Integer headerLine;

  @Option(
      names = "--body",
      paramLabel = "LINE",
      description = "CSV: the line of the first reading (default: detected).")
  @Nullable Integer bodyLine;

  @Option(
      names = "--columns",
      paramLabel = "NAME",
      split = ",",
      description = "CSV: the columns' names, if there is no header or in place of --header's.")
  List<String> columns = new ArrayList<>();

  @Option(names = "--short-rows", description = "CSV: let a row leave out its last cells.")
  boolean shortRows;

  InputOptions options(boolean skipBadLines) {
    try {
      return new InputOptions(
          format,
          OptionText.charset(encoding),
          OptionText.time(time, timeFormat, zone),
          OptionText.table(delimiter, decimal, headerLine, bodyLine, columns, shortRows),
          new InputOptions.Types(text, number, absent),
          skipBadLines,
          Protocol.MAX_READING_BYTES);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.badInput(String.valueOf(e.getMessage()));
    }
  }
}
