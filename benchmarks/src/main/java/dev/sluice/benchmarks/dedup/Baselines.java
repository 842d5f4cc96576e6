package dev.sluice.benchmarks.dedup;

import java.util.Arrays;
import java.util.BitSet;

/**
 * The three filters that Table I compares with, each with the best number of hashes for its load.
 */
final class Baselines {
  private static final int MAX_HASHES = 16;

  /** A filter that is shown reads in order of time. */
  interface Filter {
    /** Returns whether it takes a read for a repeat. */
    boolean claims(long hash, long time);

    /** Adds the key of the read that it was last asked about. */
    void add(long hash, long time);
  }

  private Baselines() {}

  private static int bestHashes(long cells, double keys) {
    return (int) Math.max(1, Math.min(MAX_HASHES, Math.round(cells / keys * Math.log(2))));
  }

  private static int cell(long hash, int index, int cells) {
    long mixed = (hash + index * 0x9E3779B97F4A7C15L) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 29)) * 0x94D049BB133111EBL;
    return (int) (((mixed >>> 32) * cells) >>> 32);
  }

  /** A plain Bloom filter, which cannot forget. */
  static final class Plain implements Filter {
    private final int cells;
    private final int hashes;
    private final BitSet bits;

    Plain(int bytes, double keys) {
      cells = bytes * Byte.SIZE;
      hashes = bestHashes(cells, keys);
      bits = new BitSet(cells);
    }

    @Override
    public boolean claims(long hash, long time) {
      int found = 0;
      while (found < hashes && bits.get(cell(hash, found, cells))) {
        found++;
      }
      return found == hashes;
    }

    @Override
    public void add(long hash, long time) {
      for (int i = 0; i < hashes; i++) {
        bits.set(cell(hash, i, cells));
      }
    }
  }

  /** A jumping window: a ring of Bloom filters, each for a part of the span, cleared in turn. */
  static final class Windowed implements Filter {
    private static final int PARTS = 32;

    private final Plain[] ring = new Plain[PARTS + 1];
    private final long partLength;
    private long part;

    Windowed(int bytes, int liveKeys, long span) {
      Arrays.setAll(ring, i -> new Plain(bytes / ring.length, (double) liveKeys / PARTS));
      partLength = (span + PARTS - 1) / PARTS;
    }

    @Override
    public boolean claims(long hash, long time) {
      long now = time / partLength;
      for (long next = Math.max(part, now - ring.length) + 1; next <= now; next++) {
        ring[Math.floorMod(next, ring.length)].bits.clear();
      }
      part = now;
      for (Plain filter : ring) {
        if (filter.claims(hash, time)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public void add(long hash, long time) {
      ring[Math.floorMod(part, ring.length)].add(hash, time);
    }
  }

  /** A decaying Bloom filter: each cell is a byte that counts down to zero over the span. */
  static final class Decaying implements Filter {
    private static final int TICKS = 254;

    private final byte[] timers;
    private final int hashes;
    private final long span;
    private long tick;

    Decaying(int bytes, int liveKeys, long span) {
      this.timers = new byte[bytes];
      this.hashes = bestHashes(bytes, liveKeys);
      this.span = span;
    }

    @Override
    public boolean claims(long hash, long time) {
      long now = time * TICKS / span;
      if (now > tick) {
        int elapsed = (int) Math.min(now - tick, TICKS + 1);
        for (int i = 0; i < timers.length; i++) {
          int left = Byte.toUnsignedInt(timers[i]) - elapsed;
          timers[i] = (byte) (left & ~(left >> 31));
        }
        tick = now;
      }
      int found = 0;
      while (found < hashes && timers[cell(hash, found, timers.length)] != 0) {
        found++;
      }
      return found == hashes;
    }

    @Override
    public void add(long hash, long time) {
      for (int i = 0; i < hashes; i++) {
        timers[cell(hash, i, timers.length)] = (byte) (TICKS + 1);
      }
    }
  }
}
