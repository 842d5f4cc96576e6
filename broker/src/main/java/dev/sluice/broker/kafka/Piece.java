package dev.sluice.broker.kafka;

import dev.sluice.broker.log.Layout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The key of a record in a stream's topic. Kafka limits a record's size, so a segment of the log
 * may be cut into several pieces, which follow one another in one transaction.
 *
 * @param start the position of the segment's first reading
 * @param index which of its {@code count} pieces this is, from 0
 */
record Piece(long origin, long epoch, long start, long end, int index, int count) {
  private static final int BYTES = 1 + 4 * Long.BYTES + 2 * Integer.BYTES;

  /**
   * Returns whether it is part of an origin's log. If Kafka loses the end of the site's state, and
   * not of this topic, later readings take the same positions; but they do so in a new epoch.
   */
  boolean belongsTo(Layout.Described log) {
    return origin == log.id() && epoch == log.lineage().epochAt(start);
  }

  byte[] key() {
    return ByteBuffer.allocate(BYTES)
        .put((byte) Charter.FORMAT_VERSION)
        .putLong(origin)
        .putLong(epoch)
        .putLong(start)
        .putLong(end)
        .putInt(index)
        .putInt(count)
        .array();
  }

  /** Returns null for a record that somebody else has written. */
  static @Nullable Piece parse(byte @Nullable [] key) {
    if (key == null || key.length != BYTES || key[0] != Charter.FORMAT_VERSION) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(key, 1, BYTES - 1);
    return new Piece(
        in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getInt(), in.getInt());
  }
}
