package dev.sluice.broker.join.spill;

import dev.sluice.broker.log.Store;
import dev.sluice.broker.operator.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A sorted set of tuples of longs, all of one width. It may block, and belongs to one strand.
 *
 * <p>In memory it is a two-level B-tree of flat arrays, so a tuple costs its own bytes and no
 * object. When memory is short, all of that is written to disk and the tree starts again. A scan
 * merges the two, and leaves the disk alone if its first longs lie outside all that were written:
 * those are times or positions, so recent readings stay quick to find.
 */
public final class Tuples implements AutoCloseable {
  private static final int FIRST_LEAF_TUPLES = 4;
  private static final int FULL_LEAF_TUPLES = 128;
  private static final int FIRST_READ_TUPLES = 16;
  private static final int TUPLES_PER_TRANSFER = 4096;
  private static final byte[] NO_VALUE = {};

  /** Takes the tuples of a scan. It must not change the set, nor keep the array. */
  public interface Visitor {
    /** Returns whether to go on. */
    boolean visit(long[] tuple) throws IOException;
  }

  private static final class Leaf {
    long[] longs = {};
    int used;
  }

  private final int width;
  private final Memory memory;
  private final Scratch.Space disk;
  private final List<Leaf> leaves = new ArrayList<>();
  private long heldBytes;
  private long leastOnDisk = Long.MAX_VALUE;
  private long greatestOnDisk = Long.MIN_VALUE;

  // Where the scan in progress stands in memory, and the tuple that it hands out.
  private int leafIndex;
  private int offset;
  private final long[] current;

  /** Makes an empty set. */
  public Tuples(int width, Memory memory) {
    this.width = width;
    this.memory = memory;
    this.disk = memory.newSpace();
    this.current = new long[width];
  }

  /**
   * Adds a tuple and returns whether it is new. That may read the disk; {@link #put} never does.
   */
  public boolean add(long[] tuple) throws IOException {
    boolean onDisk = mayBeOnDisk(tuple, tuple) && disk.get(encode(tuple, 0, 0)) != null;
    return !onDisk && insert(tuple);
  }

  /** Adds a tuple, unless it is there. */
  public void put(long[] tuple) throws IOException {
    insert(tuple);
  }

  /** Visits the tuples from {@code low} to {@code high}, both included, in order. */
  public void scan(long[] low, long[] high, Visitor visitor) throws IOException {
    seek(low);
    if (offset == endOfLeaf()) {
      step(0);
    }
    if (!mayBeOnDisk(low, high) || mergeWithDisk(low, high, visitor)) {
      visitMemory(high, true, visitor);
    }
  }

  /** Reads ahead and then visits, since a visitor may itself write to the scratch store. */
  private boolean mergeWithDisk(long[] low, long[] high, Visitor visitor) throws IOException {
    long[] stored = new long[width];
    byte[] from = encode(low, 0, 0);
    byte[] to = encode(high, 0, 1);
    for (int wanted = FIRST_READ_TUPLES; ; wanted = Math.min(2 * wanted, TUPLES_PER_TRANSFER)) {
      int limit = wanted;
      List<byte[]> keys = new ArrayList<>();
      disk.scan(from, to, (key, value) -> keys.add(key) && keys.size() < limit);
      for (byte[] key : keys) {
        ByteBuffer in = ByteBuffer.wrap(key);
        Arrays.setAll(stored, i -> in.getLong() ^ Long.MIN_VALUE);
        if (!visitMemory(stored, false, visitor) || !visitor.visit(stored)) {
          return false;
        }
      }
      if (keys.size() < limit) {
        return true;
      }
      from = encode(stored, 0, 1);
    }
  }

  /** Visits memory up to a bound. A tuple equal to the bound is visited, or else passed over. */
  private boolean visitMemory(long[] bound, boolean inclusive, Visitor visitor) throws IOException {
    while (leafIndex < leaves.size()) {
      long[] longs = leaves.get(leafIndex).longs;
      int order = compare(longs, offset, bound);
      if (order > 0) {
        break;
      }
      System.arraycopy(longs, offset, current, 0, width);
      step(width);
      if ((order < 0 || inclusive) && !visitor.visit(current)) {
        return false;
      }
    }
    return true;
  }

  private void step(int longs) {
    offset += longs;
    if (offset == endOfLeaf()) {
      leafIndex++;
      offset = 0;
    }
  }

  private int endOfLeaf() {
    return leaves.isEmpty() ? 0 : leaves.get(leafIndex).used;
  }

  /** Stands where a tuple is or belongs, which may be the end of a leaf. */
  private void seek(long[] tuple) {
    int low = 0;
    int high = leaves.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (compare(leaves.get(middle).longs, 0, tuple) <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    leafIndex = low;
    low = 0;
    high = endOfLeaf() / width;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(leaves.get(leafIndex).longs, middle * width, tuple) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    offset = low * width;
  }

  private int compare(long[] longs, int at, long[] tuple) {
    for (int i = 0; i < width; i++) {
      if (longs[at + i] != tuple[i]) {
        return Long.compare(longs[at + i], tuple[i]);
      }
    }
    return 0;
  }

  private boolean insert(long[] tuple) throws IOException {
    seek(tuple);
    if (leaves.isEmpty()) {
      leaves.add(new Leaf());
    }
    Leaf leaf = leaves.get(leafIndex);
    if (offset < leaf.used && compare(leaf.longs, offset, tuple) == 0) {
      return false;
    }
    boolean grows = leaf.used == leaf.longs.length;
    if (grows) {
      leaf = makeRoom(leaf);
    }
    System.arraycopy(leaf.longs, offset, leaf.longs, offset + width, leaf.used - offset);
    System.arraycopy(tuple, 0, leaf.longs, offset, width);
    leaf.used += width;
    if (grows && memory.isShort(heldBytes)) {
      spill();
    }
    return true;
  }

  /** Grows or splits a full leaf, and returns the one that the offset is now in. */
  private Leaf makeRoom(Leaf leaf) {
    if (leaf.used < FULL_LEAF_TUPLES * width) {
      resize(leaf, Math.max(FIRST_LEAF_TUPLES * width, 2 * leaf.used));
      return leaf;
    }
    // Tuples that come in order leave full leaves behind them.
    boolean appends = offset == leaf.used && leafIndex == leaves.size() - 1;
    int kept = appends ? leaf.used : leaf.used / 2;
    Leaf upper = new Leaf();
    resize(upper, leaf.used);
    upper.used = leaf.used - kept;
    System.arraycopy(leaf.longs, kept, upper.longs, 0, upper.used);
    leaf.used = kept;
    leaves.add(leafIndex + 1, upper);
    if (offset < kept) {
      return leaf;
    }
    offset -= kept;
    return upper;
  }

  private void resize(Leaf leaf, int length) {
    long bytes = (long) (length - leaf.longs.length) * Long.BYTES;
    heldBytes += bytes;
    memory.charge(bytes);
    leaf.longs = Arrays.copyOf(leaf.longs, length);
  }

  private void spill() throws IOException {
    List<Store.Change> changes = new ArrayList<>();
    for (Leaf leaf : leaves) {
      for (int at = 0; at < leaf.used; at += width) {
        changes.add(new Store.Change(encode(leaf.longs, at, 0), NO_VALUE));
      }
      leastOnDisk = Math.min(leastOnDisk, leaf.longs[0]);
      greatestOnDisk = Math.max(greatestOnDisk, leaf.longs[leaf.used - width]);
      if (changes.size() >= TUPLES_PER_TRANSFER || leaf == leaves.get(leaves.size() - 1)) {
        disk.write(changes);
        changes.clear();
      }
    }
    leaves.clear();
    memory.onSpilled(heldBytes);
    heldBytes = 0;
  }

  private boolean mayBeOnDisk(long[] low, long[] high) {
    return Math.max(low[0], leastOnDisk) <= Math.min(high[0], greatestOnDisk)
        && compare(low, 0, high) <= 0;
  }

  /** Returns bytes that sort as the tuple does. One byte of padding sorts just after it. */
  private byte[] encode(long[] longs, int at, int padding) {
    ByteBuffer out = ByteBuffer.allocate(width * Long.BYTES + padding);
    for (int i = 0; i < width; i++) {
      out.putLong(longs[at + i] ^ Long.MIN_VALUE);
    }
    return out.array();
  }

  /** Empties the set, and frees what it held. It may be filled again. */
  @Override
  public void close() {
    leaves.clear();
    memory.charge(-heldBytes);
    heldBytes = 0;
    disk.close();
    leastOnDisk = Long.MAX_VALUE;
    greatestOnDisk = Long.MIN_VALUE;
  }
}
