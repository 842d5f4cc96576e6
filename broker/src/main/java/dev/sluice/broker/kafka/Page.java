package dev.sluice.broker.kafka;

import dev.sluice.broker.log.Layout;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The whole segments of one origin that a fetch has brought, and the offset that follows them. */
record Page(List<Page.Segment> segments, long nextOffset) {
  /**
   * The readings from {@code start} up to {@code end}, and the offsets of their first piece and
   * their last.
   */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Segment(long start, long end, long offset, long lastOffset, byte[] value) {}

  /** Fetches from an offset, and on to the end of the last segment that it has begun. */
  static Page read(
      Fetcher fetcher, TopicPartition place, Layout.Described origin, long from, long end) {
    List<Segment> segments = new ArrayList<>();
    Assembly open = null;
    long next = from;
    do {
      Fetcher.Fetched fetched = fetcher.fetch(place, next, end);
      next = fetched.next();
      for (ConsumerRecord<byte[], byte[]> record : fetched.records()) {
        Piece piece = Piece.parse(record.key());
        if (piece != null && piece.belongsTo(origin) && record.value() != null) {
          open = piece.index() == 0 ? new Assembly(record.offset()) : open;
          Segment whole = open == null ? null : open.add(piece, record.offset(), record.value());
          if (whole != null) {
            segments.add(whole);
            open = null;
          }
        }
      }
    } while (open != null && segments.isEmpty() && next < end);
    return new Page(segments, open == null || segments.isEmpty() ? next : open.offset);
  }

  long start() {
    return segments.get(0).start();
  }

  long end() {
    return segments.get(segments.size() - 1).end();
  }

  /** Returns its segments that end after a position. */
  List<Segment> after(long position) {
    return segments.stream().dropWhile(segment -> segment.end() <= position).toList();
  }

  int bytes() {
    return segments.stream().mapToInt(segment -> segment.value().length).sum();
  }

  private static final class Assembly {
    final long offset;
    private final ByteArrayOutputStream value = new ByteArrayOutputStream(0);

    Assembly(long offset) {
      this.offset = offset;
    }

    /** Returns the segment, once this is its last piece. */
    @Nullable Segment add(Piece piece, long pieceOffset, byte[] bytes) {
      if (piece.count() == 1) {
        return new Segment(piece.start(), piece.end(), offset, pieceOffset, bytes);
      }
      value.writeBytes(bytes);
      return piece.index() + 1 < piece.count()
          ? null
          : new Segment(piece.start(), piece.end(), offset, pieceOffset, value.toByteArray());
    }
  }
}
