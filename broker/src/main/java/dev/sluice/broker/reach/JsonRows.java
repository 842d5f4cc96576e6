package dev.sluice.broker.reach;

import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import dev.sluice.readings.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** Spells rows as {@code sub} does, one at a time and without the line's end. */
final class JsonRows {
  private final Line line = new Line();
  private final RowWriter writer = OutputFormat.JSON.open(line, notice -> {});

  byte[] of(Batch rows, int row) {
    try {
      writer.write(rows, row);
      writer.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return line.take();
  }

  private static final class Line extends ByteArrayOutputStream {
    byte[] take() {
      byte[] object = Arrays.copyOf(buf, count - 1);
      reset();
      return object;
    }
  }
}
