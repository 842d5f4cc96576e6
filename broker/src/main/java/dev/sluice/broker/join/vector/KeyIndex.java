package dev.sluice.broker.join.vector;

import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.join.spill.Tuples;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.IOException;

/**
 * The keys of one origin's readings, by key and by position. It may block, and belongs to one
 * strand.
 */
public final class KeyIndex implements AutoCloseable {
  /** Takes readings of the index. */
  public interface Sink {
    /** Takes one. */
    void take(long position, long bucket, long hash) throws IOException;
  }

  private final int reach;

  /** Bucket, hash, position. */
  private final Tuples byKey;

  /** Position, bucket, hash. */
  private final Tuples byPosition;

  private final long[] low = new long[3];
  private final long[] high = new long[3];

  // The state of the search in progress.
  private boolean found;
  private boolean leaps;
  private long nextHash;

  /** Makes an empty index for a join with this WITHIN. */
  public KeyIndex(long withinNanos, Memory memory) {
    this.reach = Keying.reach(withinNanos);
    this.byKey = new Tuples(3, memory);
    this.byPosition = new Tuples(3, memory);
  }

  /** Adds a reading, unless it is there. */
  public void add(long position, long bucket, long hash) throws IOException {
    byKey.put(set(low, bucket, hash, position));
    byPosition.put(set(low, position, bucket, hash));
  }

  /** Hands over the readings of a range, in order. */
  public void forEach(Range range, Sink sink) throws IOException {
    byPosition.scan(
        set(low, range.from(), Long.MIN_VALUE, Long.MIN_VALUE),
        set(high, range.to() - 1, Long.MAX_VALUE, Long.MAX_VALUE),
        tuple -> {
          sink.take(tuple[0], tuple[1], tuple[2]);
          return true;
        });
  }

  /**
   * Returns a key for each reading of a range whose key is among a fixed one in so many.
   *
   * @throws IllegalArgumentException if that is more than a vector can hold
   */
  public Keys keys(Range range, int oneIn) throws IOException {
    Keys keys = new Keys();
    forEach(
        range,
        (position, bucket, hash) -> {
          boolean taken = oneIn <= 1 || HashCommon.murmurHash3(hash + bucket) % oneIn == 0;
          if (taken && keys.size() == BloomVector.MAX_KEYS) {
            throw new IllegalArgumentException("a range has too many keys for one vector");
          } else if (taken) {
            keys.add(bucket, hash);
          }
        });
    return keys;
  }

  /** Hands over a range's readings in or next to a bucket, with hashes between two, inclusive. */
  boolean findNear(long bucket, long lowHash, long highHash, Range range, Sink sink)
      throws IOException {
    found = false;
    Tuples.Visitor visitor =
        tuple -> {
          if (range.holds(tuple[2])) {
            found = true;
            sink.take(tuple[2], tuple[0], tuple[1]);
          } else {
            // A hot key may have a long history outside the range, which is leapt over.
            leaps = tuple[2] < range.from() || tuple[1] < highHash;
            nextHash = tuple[2] < range.from() ? tuple[1] : tuple[1] + 1;
          }
          return range.holds(tuple[2]);
        };
    for (int step = -reach; step <= reach; step++) {
      long near = bucket + step;
      nextHash = lowHash;
      do {
        leaps = false;
        set(low, near, nextHash, range.from());
        byKey.scan(low, set(high, near, highHash, Long.MAX_VALUE), visitor);
      } while (leaps);
    }
    return found;
  }

  private static long[] set(long[] tuple, long first, long second, long third) {
    tuple[0] = first;
    tuple[1] = second;
    tuple[2] = third;
    return tuple;
  }

  @Override
  public void close() {
    byKey.close();
    byPosition.close();
  }
}
