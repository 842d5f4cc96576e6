package dev.sluice.cli.demo;

import static java.util.Objects.requireNonNull;

import dev.sluice.formats.input.Input;
import dev.sluice.formats.input.InputFormat;
import dev.sluice.formats.input.InputOptions;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** The demo's readings: Newark airport's part of nycflights13, by Hadley Wickham (CC0). */
final class Weather {
  private Weather() {}

  static List<Reading> read() throws IOException {
    InputOptions csv =
        new InputOptions(
            InputFormat.CSV,
            null,
            InputOptions.Time.NONE,
            InputOptions.Table.DETECT,
            InputOptions.Types.DETECT,
            false,
            BatchBuilder.FULL_BYTES);
    List<Reading> readings = new ArrayList<>();
    try (InputStream file = requireNonNull(Weather.class.getResourceAsStream("weather.csv.gz"))) {
      Input.read(file, csv, batch -> readings.addAll(batch.readings()));
    }
    return readings;
  }
}
