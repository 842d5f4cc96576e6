package dev.sluice.benchmarks.wide;

import dev.sluice.formats.input.Input;
import dev.sluice.formats.input.InputOptions;
import dev.sluice.proto.Protocol;
import dev.sluice.readings.Reading;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;

/**
 * A gzipped file of real readings, a line each.
 *
 * @param headerLines the lines before the first reading
 */
record RealFile(String name, int headerLines) {
  static final List<RealFile> ALL =
      List.of(
          new RealFile("weather.csv.gz", 1),
          new RealFile("flights.csv.gz", 1),
          new RealFile("fish-tags.csv.gz", 1),
          new RealFile("earthquakes.csv.gz", 1),
          new RealFile("lorawan.ndjson.gz", 0),
          new RealFile("occupancy.txt.gz", 1),
          new RealFile("beijing-pm25.csv.gz", 1),
          new RealFile("logger-toa5.txt.gz", 4),
          new RealFile("buoy.txt.gz", 2));

  private static final InputOptions DETECT =
      new InputOptions(
          null,
          null,
          InputOptions.Time.NONE,
          InputOptions.Table.DETECT,
          InputOptions.Types.DETECT,
          false,
          Protocol.MAX_READING_BYTES);

  /** Returns the file's first so many readings, going round again if it has fewer. */
  Load load(Path folder, int count) throws IOException {
    ByteArrayOutputStream cut = new ByteArrayOutputStream();
    for (int lap = 0, lines = 0; lines < headerLines + count; lap++) {
      try (InputStream in = new GZIPInputStream(Files.newInputStream(folder.resolve(name)))) {
        byte[] text = in.readAllBytes();
        int line = 0;
        for (int start = 0, end = 0; end < text.length && lines < headerLines + count; ) {
          if (text[end++] == '\n') {
            if (line++ >= headerLines || lap == 0) {
              cut.write(text, start, end - start);
              lines++;
            }
            start = end;
          }
        }
      }
    }
    byte[] file = cut.toByteArray();
    List<Reading> readings = new ArrayList<>();
    Input.read(file, DETECT, batch -> batch.readings().forEach(row -> readings.add(copy(row))));
    return Load.of(name.replaceAll("\\W", "_"), readings).from(file);
  }

  /** Returns a reading as a program would hold it. */
  private static Reading copy(Reading row) {
    return Reading.from(row.asMap());
  }
}
