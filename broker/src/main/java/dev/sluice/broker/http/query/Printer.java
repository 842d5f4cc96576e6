package dev.sluice.broker.http.query;

import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import dev.sluice.readings.Batch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;

/** Prints rows as {@code sluice sub} does. All answers share one, and so its buffers. */
final class Printer {
  private ByteBuf target = Unpooled.EMPTY_BUFFER;
  private final RowWriter writer = OutputFormat.JSON.open(new Target(), notice -> {});

  /** Prints a row and a line feed. */
  void print(Batch batch, int row, ByteBuf out) {
    target = out;
    try {
      writer.write(batch, row);
      writer.flush();
    } catch (IOException e) {
      throw new AssertionError("memory takes every write", e);
    } finally {
      target = Unpooled.EMPTY_BUFFER;
    }
  }

  private final class Target extends OutputStream {
    @Override
    public void write(int value) {
      target.writeByte(value);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
      target.writeBytes(bytes, from, length);
    }
  }
}
