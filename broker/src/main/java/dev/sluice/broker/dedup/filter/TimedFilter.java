package dev.sluice.broker.dedup.filter;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a key was added within a span of a time. It may mistake one key for another, at a
 * stated rate, but is exact about times, and never misses.
 *
 * <p>Bloom filters for buckets of time would be smaller, but blur the span's edge by a bucket: a
 * sensor that reports about once a span would be judged wrongly far more often than any stated
 * rate. So this holds, for each addition, a fingerprint of the key and its bucket, and the time
 * within that bucket, packed in open-addressed tables. A bucket is two spans long, so a lookup
 * probes at most twice. Times are held in the largest unit that divides them all, which for whole
 * seconds saves 30 bits a key.
 *
 * <p>The tables are shards that grow apart, so that growth neither pauses nor doubles the heap. An
 * instance belongs to one thread at a time.
 */
public final class TimedFilter implements AutoCloseable {
  /** The most additions, for which the fingerprints are sized. */
  private static final int MAX_KEYS = 1 << 25;

  private static final int SHARD_BITS = 8;
  private static final int FIRST_SLOTS = 8;
  private static final int MAX_LOAD_PERCENT = 80;

  private final Span span;
  private final long bucketNanos;
  private final int printBits;
  private final Allowance allowance;
  private final @Nullable Shard[] shards = new Shard[1 << SHARD_BITS];
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;
  private int size;
  private long bytes;

  @SuppressWarnings("UnusedVariable") // Written so that the compiler keeps the reads.
  private long prefetched;

  /** Makes an empty filter, whose lookups err at most at a rate of 1e-10 or more. */
  public TimedFilter(Span span, double errorRate, Allowance allowance) {
    this.span = span;
    this.bucketNanos = Math.max(1, 2 * span.nanos());
    this.printBits = Bits.widthOf((long) (2 * MAX_KEYS / errorRate)) - SHARD_BITS;
    this.allowance = allowance;
  }

  /** Returns whether a key with this hash may have been added within the span of a time. */
  public boolean mightContain(long hash, long time) {
    long from = Math.max(earliest, span.before(time));
    long to = Math.min(latest, span.after(time));
    if (from > to) {
      return false;
    }
    long first = Math.floorDiv(from, bucketNanos);
    long last = Math.floorDiv(to, bucketNanos);
    return holds(hash, last, time) || (first != last && holds(hash, first, time));
  }

  private boolean holds(long hash, long bucket, long time) {
    long mixed = Bits.derive(hash, bucket);
    Shard shard = shards[shardOf(mixed)];
    return shard != null && shard.holds(printOf(mixed), bucket * bucketNanos, time);
  }

  /**
   * Reads where a lookup will. Nothing waits on the result, so a run of these overlaps its cache
   * misses, which lookups, with their branches, would take one by one.
   */
  public void prefetch(long hash, long time) {
    if (span.before(time) <= latest && span.after(time) >= earliest) {
      long mixed = Bits.derive(hash, Math.floorDiv(time, bucketNanos));
      Shard shard = shards[shardOf(mixed)];
      prefetched += shard == null ? 0 : shard.firstWord(printOf(mixed));
    }
  }

  /** Adds a key at a time, and returns true; or returns false if there is no room for it. */
  public boolean add(long hash, long time) {
    long bucket = Math.floorDiv(time, bucketNanos);
    long offset = time - bucket * bucketNanos;
    long mixed = Bits.derive(hash, bucket);
    Shard shard = size == MAX_KEYS ? null : roomFor(shardOf(mixed), offset);
    if (shard == null) {
      return false;
    }
    shard.put(printOf(mixed), offset / shard.unitNanos);
    earliest = Math.min(earliest, time);
    latest = Math.max(latest, time);
    size++;
    return true;
  }

  /** Returns the heap that its tables take. */
  public long bytes() {
    return bytes;
  }

  /** Gives its memory back to the allowance. It must not be used again. */
  @Override
  public void close() {
    allowance.giveBack(bytes);
    bytes = 0;
  }

  /** Returns a shard that has a free slot, and whose unit divides an offset; null if refused. */
  private @Nullable Shard roomFor(int index, long offset) {
    Shard old = shards[index];
    int slots = old == null ? FIRST_SLOTS : old.isFull() ? old.slots + old.slots / 2 : old.slots;
    long unit = old == null ? bucketNanos : old.unitNanos;
    if (offset % unit != 0) {
      unit = BigInteger.valueOf(unit).gcd(BigInteger.valueOf(offset)).longValue();
    } else if (old != null && slots == old.slots) {
      return old;
    }
    Shard shard = new Shard(slots, unit);
    long more = shard.bytes() - (old == null ? 0 : old.bytes());
    if (!allowance.take(more)) {
      return null;
    } else if (old != null) {
      old.copyTo(shard);
    }
    bytes += more;
    shards[index] = shard;
    return shard;
  }

  private static int shardOf(long mixed) {
    return (int) (mixed & Bits.mask(SHARD_BITS));
  }

  /** Zero marks a free slot. */
  private long printOf(long mixed) {
    return Math.max(1, mixed >>> -printBits);
  }

  /** Slots of a fingerprint and an offset, probed in turn from where the fingerprint points. */
  private final class Shard {
    final int slots;
    final long unitNanos;
    private final int offsetBits;
    private final int slotBits;
    private final long[] words;
    private int used;

    Shard(int slots, long unitNanos) {
      this.slots = slots;
      this.unitNanos = unitNanos;
      this.offsetBits = Bits.widthOf((bucketNanos - 1) / unitNanos);
      this.slotBits = printBits + offsetBits;
      this.words = new long[slots * slotBits / Long.SIZE + 1];
    }

    boolean isFull() {
      return (used + 1) * 100 > slots * MAX_LOAD_PERCENT;
    }

    long bytes() {
      return 3 * Bits.ARRAY_OVERHEAD_BYTES + (long) words.length * Long.BYTES;
    }

    boolean holds(long print, long bucketStart, long time) {
      for (int slot = home(print); ; slot = next(slot)) {
        long found = print(slot);
        if (found == 0) {
          return false;
        } else if (found == print && span.joins(time, bucketStart + units(slot) * unitNanos)) {
          return true;
        }
      }
    }

    long firstWord(long print) {
      return words[home(print) * slotBits / Long.SIZE];
    }

    void put(long print, long units) {
      int slot = home(print);
      while (print(slot) != 0) {
        slot = next(slot);
      }
      Bits.set(words, slot * slotBits, printBits, print);
      Bits.set(words, slot * slotBits + printBits, offsetBits, units);
      used++;
    }

    void copyTo(Shard other) {
      long scale = unitNanos / other.unitNanos;
      for (int slot = 0; slot < slots; slot++) {
        long print = print(slot);
        if (print != 0) {
          other.put(print, units(slot) * scale);
        }
      }
    }

    private int home(long print) {
      return Bits.below(print << -printBits, slots);
    }

    private int next(int slot) {
      return slot + 1 == slots ? 0 : slot + 1;
    }

    private long print(int slot) {
      return Bits.get(words, slot * slotBits, printBits);
    }

    private long units(int slot) {
      return Bits.get(words, slot * slotBits + printBits, offsetBits);
    }
  }
}
