package dev.sluice.broker.dedup;

import dev.sluice.broker.log.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;

/**
 * An origin's past verdicts, a bit a position, so that any page can be served again without judging
 * the log from the start. One block is in memory. Used on a strand.
 */
final class DroppedPositions {
  private static final int BLOCK_POSITIONS = 1 << 15;

  private final Store store;
  private long firstBlock;
  private long block = -1;
  private BitSet bits = new BitSet();
  private boolean changed;

  DroppedPositions(Store store) {
    this.store = store;
  }

  boolean contains(long position) throws IOException {
    turnTo(position / BLOCK_POSITIONS);
    return bits.get((int) (position % BLOCK_POSITIONS));
  }

  void add(long position) throws IOException {
    turnTo(position / BLOCK_POSITIONS);
    bits.set((int) (position % BLOCK_POSITIONS));
    changed = true;
  }

  /** Frees the blocks that lie wholly before a position. */
  void forgetBefore(long position) throws IOException {
    if (position / BLOCK_POSITIONS > firstBlock) {
      firstBlock = position / BLOCK_POSITIONS;
      store.remove(place(0), place(firstBlock));
    }
  }

  private void turnTo(long next) throws IOException {
    if (next != block) {
      if (changed) {
        store.write(List.of(new Store.Change(place(block), bits.toByteArray())));
        changed = false;
      }
      byte[] stored = store.get(place(next));
      bits = stored == null ? new BitSet() : BitSet.valueOf(stored);
      block = next;
    }
  }

  private static byte[] place(long block) {
    return ByteBuffer.allocate(Long.BYTES).putLong(block).array();
  }
}
