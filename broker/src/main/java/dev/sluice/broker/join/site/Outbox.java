package dev.sluice.broker.join.site;

import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.join.spill.Tuples;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;

/**
 * The positions that a session has chosen for its owner, each once, in a queue that the owner pulls
 * by offset. So a lost answer costs nothing but asking again, and a reading that many vectors
 * choose travels once. It may block, and belongs to one strand.
 */
final class Outbox implements AutoCloseable {
  /** Some of the queue. An entry is twice a position, plus one if a vector chose it. */
  record Entries(long offset, LongArrayList entries) {
    int size() {
      return entries.size();
    }

    long position(int index) {
      return entries.getLong(index) >>> 1;
    }

    boolean isSifted(int index) {
      return (entries.getLong(index) & 1) != 0;
    }
  }

  private final Tuples everQueued;

  /** Offset, entry. */
  private final Tuples queue;

  private final long[] single = new long[1];
  private final long[] pair = new long[2];
  private long queued;

  Outbox(Memory memory) {
    this.everQueued = new Tuples(1, memory);
    this.queue = new Tuples(2, memory);
  }

  long queued() {
    return queued;
  }

  /** Queues a position, unless it has been before. */
  void add(long position, boolean sifted) throws IOException {
    single[0] = position;
    if (everQueued.add(single)) {
      pair[0] = queued++;
      pair[1] = position << 1 | (sifted ? 1 : 0);
      queue.put(pair);
    }
  }

  /** The owner has all before an offset. */
  void onReceived(long offset) {
    if (offset == queued) {
      queue.close();
    }
  }

  /** Returns up to so many entries from an offset on. */
  Entries read(long offset, int count) throws IOException {
    LongArrayList entries = new LongArrayList();
    queue.scan(
        new long[] {offset, 0},
        new long[] {offset + count - 1, Long.MAX_VALUE},
        tuple -> entries.add(tuple[1]));
    return new Entries(offset, entries);
  }

  @Override
  public void close() {
    everQueued.close();
    queue.close();
  }
}
