package dev.sluice.proto;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Turns one connection's messages into frames. It remembers the names that it has sent, so every
 * frame that it makes must reach the same {@link FrameReader}, in order. Not thread-safe.
 */
public final class FrameWriter {
  private final Names.Writer names = new Names.Writer();
  private Output out;

  /** Makes the writer of a new connection. */
  public FrameWriter(Effort effort) {
    out = new Output(effort, FrameReader.FIRST_BUFFER_BYTES);
  }

  /**
   * Returns a message's frame, in a heap buffer that is good until the next call.
   *
   * @throws TooLargeException if the frame would be longer than {@link Protocol#MAX_FRAME_BYTES},
   *     take more than 64 MiB once decoded, or have a column of over 2^20 cells. The writer can
   *     still be used.
   */
  public ByteBuffer encode(Message message) {
    Output frame = out;
    frame.clear();
    try {
      Envelopes.write(frame, message.frame());
      for (Batch batch : message.batches()) {
        for (Column column : Heading.write(frame, batch, names::write)) {
          Columns.write(frame, column, 0);
        }
      }
      requireFits(frame.size());
      frame.prefixLength(0);
      return ByteBuffer.wrap(frame.array(), 0, frame.size());
    } catch (IllegalArgumentException e) {
      // The reader will never see the names that this frame brought in.
      names.forget();
      throw e;
    } finally {
      if (frame.array().length > FrameReader.MAX_KEPT_BUFFER_BYTES) {
        out = new Output(frame.effort, FrameReader.FIRST_BUFFER_BYTES);
      }
    }
  }

  /**
   * Writes a message's frame in one call, without flushing, and returns its length.
   *
   * @throws TooLargeException as {@link #encode} does, with nothing written
   */
  public int write(Message message, OutputStream stream) throws IOException {
    ByteBuffer frame = encode(message);
    stream.write(frame.array(), frame.arrayOffset(), frame.remaining());
    return frame.remaining();
  }

  private static void requireFits(int length) {
    if (length > Protocol.MAX_FRAME_BYTES) {
      throw new TooLargeException(
          "a frame of " + length + " bytes is over the limit of " + Protocol.MAX_FRAME_BYTES);
    }
  }
}
