package dev.sluice.benchmarks.wide;

import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Reading;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;

/** Readings as text. */
final class Json {
  private Json() {}

  /** Returns a line for each reading, as {@code sluice sub} prints it. */
  static byte[] lines(List<Reading> readings) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    RowWriter writer = OutputFormat.JSON.open(text, notice -> {});
    BatchBuilder builder = new BatchBuilder();
    for (int i = 0; i < readings.size(); i++) {
      builder.add(readings.get(i));
      if (builder.isFull() || i == readings.size() - 1) {
        Batch batch = builder.build();
        for (int row = 0; row < batch.size(); row++) {
          writer.write(batch, row);
        }
      }
    }
    writer.flush();
    return text.toByteArray();
  }
}
