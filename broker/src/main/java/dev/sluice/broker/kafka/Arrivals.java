package dev.sluice.broker.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Roughly when a source's records arrived. Kafka does not say: a record's timestamp is its
 * producer's choice. So the head is marked now and then, and the older the marks, the fewer are
 * kept. Only the latest outlives a failover. Used on the loop.
 */
final class Arrivals {
  private static final int MAX_MARKS = 128;

  /** How far a timely record's timestamp may trail its arrival. */
  private static final long TRANSIT_MILLIS = 2000;

  /** Every record before the head had arrived by this time. */
  private record Mark(long epochMillis, long head) {}

  /**
   * The offsets among which lies the first record that arrived at {@code sinceMillis} or later.
   *
   * @param credibleMillis a record here with an earlier timestamp is backdated
   */
  record Span(long from, long to, long sinceMillis, long credibleMillis) {
    /** Returns whether a record here may have arrived since then. */
    boolean mayBeSince(long timestampMillis) {
      return timestampMillis >= sinceMillis || timestampMillis < credibleMillis;
    }
  }

  private final List<Mark> marks = new ArrayList<>();

  /** Reads what {@link #toBytes} gave, if anything. */
  static Arrivals parse(byte @Nullable [] saved) {
    Arrivals arrivals = new Arrivals();
    if (saved != null && saved[0] == Charter.FORMAT_VERSION) {
      ByteBuffer in = ByteBuffer.wrap(saved).position(1);
      arrivals.add(in.getLong(), in.getLong());
    }
    return arrivals;
  }

  /** Returns the latest mark, of which there is one. */
  byte[] toBytes() {
    Mark latest = marks.get(marks.size() - 1);
    return ByteBuffer.allocate(1 + 2 * Long.BYTES)
        .put((byte) Charter.FORMAT_VERSION)
        .putLong(latest.epochMillis)
        .putLong(latest.head)
        .array();
  }

  /** Notes where the head stands at a time. */
  void add(long epochMillis, long head) {
    marks.add(new Mark(epochMillis, head));
    if (marks.size() > MAX_MARKS) {
      int least = 1;
      for (int i = 2; i < MAX_MARKS; i++) {
        least = worth(i, epochMillis) < worth(least, epochMillis) ? i : least;
      }
      marks.remove(least);
    }
  }

  /** Returns the gap that a mark would leave, as a part of its age. */
  private double worth(int index, long nowMillis) {
    double gap = marks.get(index + 1).epochMillis - marks.get(index - 1).epochMillis;
    return gap / Math.max(1, nowMillis - marks.get(index).epochMillis);
  }

  /** Returns what arrived between the marks either side of a time; empty if none precedes it. */
  Optional<Span> around(long epochMillis, long head) {
    int next = 0;
    while (next < marks.size() && marks.get(next).epochMillis < epochMillis) {
      next++;
    }
    if (next == 0) {
      return Optional.empty();
    }
    Mark before = marks.get(next - 1);
    long to = next < marks.size() ? Math.min(head, marks.get(next).head) : head;
    return Optional.of(
        new Span(Math.min(before.head, to), to, epochMillis, before.epochMillis - TRANSIT_MILLIS));
  }
}
