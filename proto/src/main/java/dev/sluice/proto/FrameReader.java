package dev.sluice.proto;

import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one connection's bytes back into messages. Its buffer grows with the bytes that have come,
 * not with the length that a frame claims. After a {@link BadBytesException} the connection must be
 * closed. Not thread-safe.
 */
public final class FrameReader {
  static final int FIRST_BUFFER_BYTES = 256;
  static final int MAX_KEPT_BUFFER_BYTES = 256 << 10;

  private static final int MAX_PREFIX_BYTES = 4;

  private final Names.Reader names = new Names.Reader();
  private byte[] body = new byte[FIRST_BUFFER_BYTES];
  private int prefixBytes;
  private boolean hasLength;
  private int length;
  private int filled;

  /** Makes the reader of a new connection. */
  public FrameReader() {}

  /**
   * Takes bytes up to the end of the next frame, and returns its message. If the frame is not yet
   * whole, takes them all and returns null.
   *
   * @throws BadBytesException if the bytes are not a frame
   */
  public @Nullable Message read(ByteBuffer bytes) {
    while (!hasLength) {
      if (!bytes.hasRemaining()) {
        return null;
      }
      takePrefix(bytes.get());
    }
    int count = Math.min(length - filled, bytes.remaining());
    makeRoom(count);
    bytes.get(body, filled, count);
    filled += count;
    return filled == length ? finish() : null;
  }

  /**
   * Waits for the next message, or returns null if the stream ends between frames. It reads no
   * further than the frame, so the stream should be buffered. After a timeout, call it again.
   *
   * @throws EOFException if the stream ends inside a frame
   * @throws BadBytesException if the bytes are not a frame
   */
  public @Nullable Message read(InputStream stream) throws IOException {
    while (!hasLength) {
      int next = stream.read();
      if (next < 0 && prefixBytes == 0) {
        return null;
      }
      takePrefix(requireMore(next));
    }
    while (filled < length) {
      makeRoom(1);
      filled += requireMore(stream.read(body, filled, Math.min(length, body.length) - filled));
    }
    return finish();
  }

  /** Returns how many bytes it holds of a frame that is not yet whole. */
  public int unfinishedBytes() {
    return filled;
  }

  private static int requireMore(int result) throws EOFException {
    if (result < 0) {
      throw new EOFException("the connection ended inside a frame");
    }
    return result;
  }

  private void takePrefix(int next) {
    length |= (next & 0x7F) << (7 * prefixBytes++);
    hasLength = (next & 0x80) == 0;
    if (length > Protocol.MAX_FRAME_BYTES || (!hasLength && prefixBytes == MAX_PREFIX_BYTES)) {
      throw new BadBytesException(
          "a frame is over the limit of " + Protocol.MAX_FRAME_BYTES + " bytes");
    }
  }

  private void makeRoom(int count) {
    if (count > body.length - filled) {
      int doubled = Math.min(2 * body.length, Math.max(length, MAX_KEPT_BUFFER_BYTES));
      body = Arrays.copyOf(body, Math.max(filled + count, doubled));
    }
  }

  private Message finish() {
    Input in = new Input(body, 0, length);

    prefixBytes = 0;
    hasLength = false;
    length = 0;
    filled = 0;
    if (body.length > MAX_KEPT_BUFFER_BYTES) {
      body = new byte[FIRST_BUFFER_BYTES];
    }
    Frame envelope = Envelopes.read(in);
    List<Batch> batches = new ArrayList<>(2);
    while (in.remaining() > 0) {
      batches.add(readBatch(in));
    }
    return new Message(envelope, List.copyOf(batches));
  }

  private Batch readBatch(Input in) {
    Heading heading = Heading.read(in, names::read);
    int size = heading.size();
    List<Column> columns = new ArrayList<>(heading.names().size());
    while (columns.size() < heading.names().size()) {
      columns.add(Columns.read(in, size, 0));
    }
    Column times = heading.hasTimes() ? Columns.read(in, size, 0) : null;
    Column positions = heading.hasPositions() ? Columns.read(in, size, 0) : null;
    return Heading.withMeta(in, Batch.of(size, heading.names(), columns), times, positions);
  }
}
