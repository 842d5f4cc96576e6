package dev.sluice.broker.log;

import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.BatchCodec;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * One record of an origin's log: the readings from {@code start} up to its tip's head. Its value
 * holds the number of rows, the rest of the tip, and the encoded batch. No part of the tip falls
 * from one segment to the next, which is what lets a seek bisect.
 */
record Segment(long start, Origin.Tip tip, ByteBuffer body) {
  /** What the key and the store's own framing add to a record, roughly. */
  private static final int OVERHEAD_BYTES = 24;

  private static final int HEADER_BYTES = Integer.BYTES + 3 * Long.BYTES;

  /** Makes the record that follows a tip. The batch has its times. */
  static Segment after(Origin.Tip before, Batch batch, long arrivalNanos, long maxTimeNanos) {
    byte[] body = BatchCodec.encode(batch);
    long bytes = before.storedBytes() + OVERHEAD_BYTES + HEADER_BYTES + body.length;
    return new Segment(
        before.head(),
        new Origin.Tip(before.head() + batch.size(), bytes, arrivalNanos, maxTimeNanos),
        ByteBuffer.wrap(body));
  }

  long end() {
    return tip.head();
  }

  byte[] value() {
    return ByteBuffer.allocate(HEADER_BYTES + body.remaining())
        .putInt((int) (end() - start))
        .putLong(tip.storedBytes())
        .putLong(tip.arrivalNanos())
        .putLong(tip.maxTimeNanos())
        .put(body.duplicate())
        .array();
  }

  /** Reads the header alone. */
  static Segment of(byte[] key, byte[] value) throws IOException {
    if (value.length < HEADER_BYTES) {
      throw new IOException("a record is cut short");
    }
    long end = Layout.segmentEnd(key);
    ByteBuffer in = ByteBuffer.wrap(value);
    long start = end - in.getInt();
    return new Segment(
        start, new Origin.Tip(end, in.getLong(), in.getLong(), in.getLong()), in.slice());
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
    if (batch.size() != end() - start) {
      throw new IOException("a record of " + (end() - start) + " readings holds " + batch.size());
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
