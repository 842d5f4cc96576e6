package dev.sluice.broker.log;

import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.BatchCodec;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * One record of an origin's log: the readings from {@code start} up to {@code end}. Its value holds
 * the number of rows, the two times, and the encoded batch.
 *
 * <p>Neither time falls from one segment to the next, which is what lets a seek bisect.
 *
 * @param maxTimeNanos the greatest {@code @time} in this segment or any earlier one
 */
record Segment(long start, long end, long arrivalNanos, long maxTimeNanos, ByteBuffer body) {
  private static final int HEADER_BYTES = Integer.BYTES + 2 * Long.BYTES;

  static byte[] encode(Batch batch, long arrivalNanos, long maxTimeNanos) {
    byte[] body = BatchCodec.encode(batch);
    return ByteBuffer.allocate(HEADER_BYTES + body.length)
        .putInt(batch.size())
        .putLong(arrivalNanos)
        .putLong(maxTimeNanos)
        .put(body)
        .array();
  }

  /** Reads the header alone. */
  static Segment of(byte[] key, byte[] value) throws IOException {
    if (value.length < HEADER_BYTES) {
      throw new IOException("a record is cut short");
    }
    long end = Layout.segmentEnd(key);
    ByteBuffer in = ByteBuffer.wrap(value);
    return new Segment(end - in.getInt(), end, in.getLong(), in.getLong(), in.slice());
  }

  /** Returns the wanted columns of the readings from {@code from} up to {@code to}. */
  Batch decode(long from, long to, Log.Wanted wanted) throws IOException {
    Batch batch;
    try {
      batch =
          BatchCodec.decode(
              body.array(), body.arrayOffset(), body.limit(), wanted.fields(), wanted.times());
    } catch (BadBytesException e) {
      throw new IOException("a record cannot be decoded: " + e.getMessage(), e);
    }
    if (batch.size() != end - start) {
      throw new IOException("a record of " + (end - start) + " readings holds " + batch.size());
    }
    return batch.slice((int) (from - start), (int) (to - start));
  }

  /** Returns the batch with positions that count up from {@code first}. */
  static Batch numbered(Batch batch, long first) {
    long[] positions = new long[batch.size()];
    for (int row = 0; row < positions.length; row++) {
      positions[row] = first + row;
    }
    return batch.withPositions(Column.of(positions.length, Kind.INTEGER, positions));
  }
}
