package dev.sluice.broker.dedup.kept;

import dev.sluice.broker.dedup.filter.AdaptiveCountingFilter;
import dev.sluice.broker.dedup.filter.Allowance;
import dev.sluice.broker.dedup.filter.Span;
import dev.sluice.broker.log.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The counting filter of the kept keys whose span has yet to pass.
 *
 * <p>To count a key down takes its hash, which is larger than its share of the filter. So hashes
 * wait on disk, in blocks, and a block is read back when most of it is due.
 */
final class LiveKeys implements AutoCloseable {
  private static final byte PREFIX = 'q';
  private static final int BLOCK_ENTRIES = 1024;
  private static final int ENTRY_BYTES = 2 * Long.BYTES + 1;

  /** An error costs one look at the disk, so a tighter filter would not repay its memory. */
  private static final double ERROR_RATE = 0.05;

  private record Block(long number, long medianNanos) {}

  private final Span span;
  private final Store store;
  private final AdaptiveCountingFilter filter;
  private final Queue<Block> blocks =
      new PriorityQueue<>(Comparator.comparingLong(Block::medianNanos));
  private final ByteBuffer open = ByteBuffer.allocate(BLOCK_ENTRIES * ENTRY_BYTES);
  private final Times openTimes = new Times(BLOCK_ENTRIES);
  private final Times arriving = new Times(BLOCK_ENTRIES);
  private long lastBlock;

  /** No key that has left the filter had a later time. */
  private long forgottenUpTo = Long.MIN_VALUE;

  LiveKeys(Span span, Allowance allowance, Store store) {
    this.span = span;
    this.store = store;
    this.filter = new AdaptiveCountingFilter(4 * BLOCK_ENTRIES, ERROR_RATE, allowance);
  }

  /** Returns true only if the key has no reading within the span of a time, or later. */
  boolean provesNew(long hash, long timeNanos) {
    return span.before(timeNanos) > forgottenUpTo && !filter.mightContain(hash);
  }

  /** Says which keys are about to be judged. It changes nothing but the speed. */
  void expect(long[] hashes) {
    filter.prefetch(hashes);
  }

  void add(long hash, long timeNanos) throws IOException {
    enqueue(hash, timeNanos, filter.add(hash));
    if (arriving.add(timeNanos)) {
      expireBefore(span.before(arriving.takeNow()));
    }
  }

  /** Returns whether keys of this time have begun to leave the filter. */
  boolean hasPassed(long timeNanos) {
    return timeNanos <= forgottenUpTo;
  }

  long bytes() {
    return filter.bytes();
  }

  @Override
  public void close() {
    filter.close();
  }

  private void enqueue(long hash, long timeNanos, int link) throws IOException {
    open.putLong(hash).putLong(timeNanos).put((byte) link);
    if (openTimes.add(timeNanos)) {
      blocks.add(new Block(++lastBlock, openTimes.takeMedian()));
      store.write(List.of(new Store.Change(place(lastBlock), open.array().clone())));
      open.clear();
    }
  }

  /** At least half of a due block leaves, so an entry is queued twice on average, at worst. */
  private void expireBefore(long limitNanos) throws IOException {
    while (!blocks.isEmpty() && blocks.element().medianNanos < limitNanos) {
      byte[] place = place(blocks.remove().number);
      byte[] block = store.get(place);
      if (block == null) {
        throw new IOException("the scratch space has lost a block");
      }
      store.write(List.of(new Store.Change(place, null)));
      for (ByteBuffer entries = ByteBuffer.wrap(block); entries.hasRemaining(); ) {
        long hash = entries.getLong();
        long timeNanos = entries.getLong();
        int link = entries.get();
        if (timeNanos < limitNanos) {
          filter.remove(hash, link);
          forgottenUpTo = Math.max(forgottenUpTo, timeNanos);
        } else {
          enqueue(hash, timeNanos, link);
        }
      }
    }
  }

  private static byte[] place(long block) {
    return ByteBuffer.allocate(1 + Long.BYTES).put(PREFIX).putLong(block).array();
  }
}
