package dev.sluice.benchmarks.pub;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.sluice.formats.input.InputFormat;
import java.io.IOException;
import java.nio.file.Path;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Reads a file once with the library that {@code pub} uses, and does nothing with the values. */
final class ParserAlone {
  /** Keeps the compiler from leaving out the making of the values. */
  private static volatile long digest;

  private ParserAlone() {}

  /** Takes a format and a file, and prints the number of rows. */
  public static void main(String[] args) throws IOException {
    System.out.println(read(InputFormat.valueOf(args[0]), Path.of(args[1])) + " " + digest);
  }

  /** Returns the number of rows. */
  static long read(InputFormat format, Path file) throws IOException {
    return format == InputFormat.CSV ? readCsv(file) : readJson(file);
  }

  private static long readCsv(Path file) throws IOException {
    long rows = -1;
    long sum = 0;
    try (CsvReader<CsvRecord> csv = CsvReader.builder().ofCsvRecord(file)) {
      for (CsvRecord row : csv) {
        rows++;
        sum += row.getFieldCount();
      }
    }
    digest = sum;
    return rows;
  }

  private static long readJson(Path file) {
    long rows = 0;
    long sum = 0;
    try (JsonParser json = new JsonFactory().createParser(ObjectReadContext.empty(), file)) {
      for (JsonToken token; (token = json.nextToken()) != null; ) {
        switch (token) {
          case VALUE_STRING -> sum += json.getString().length();
          case VALUE_NUMBER_INT -> sum += json.getLongValue();
          case END_OBJECT -> rows++;
          default -> {}
        }
      }
    }
    digest = sum;
    return rows;
  }
}
