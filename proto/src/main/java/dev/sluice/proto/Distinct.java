package dev.sluice.proto;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A sequence as its distinct values, in rising order, and an index into them for each place. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
record Distinct(long[] values, long[] indexes) {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int MAX_VALUES = 1024;
  private static final int MAX_PROBES = 32;

  /** Returns null if the values repeat too little for a dictionary to pay. Takes linear time. */
  static @Nullable Distinct among(long[] sequence, int count) {
    int limit = Math.min(count / 2, MAX_VALUES);
    long[] seen = new long[limit];
    // Holds an index into seen, plus one.
    short[] slots = new short[Integer.highestOneBit(limit) * 8];
    long[] indexes = new long[count];
    int size = 0;
    for (int i = 0; i < count; i++) {
      int slot = slotOf(sequence[i], slots, seen);
      if (slot < 0 || (slots[slot] == 0 && size == limit)) {
        return null;
      } else if (slots[slot] == 0) {
        seen[size++] = sequence[i];
        slots[slot] = (short) size;
      }
      indexes[i] = slots[slot] - 1L;
    }
    long[] sorted = Arrays.copyOf(seen, size);
    Arrays.sort(sorted);
    int[] ranks = new int[size];
    for (int rank = 0; rank < size; rank++) {
      ranks[slots[slotOf(sorted[rank], slots, seen)] - 1] = rank;
    }
    for (int i = 0; i < count; i++) {
      indexes[i] = ranks[(int) indexes[i]];
    }
    return new Distinct(sorted, indexes);
  }

  /** Returns whether the values fill most of their range, so that indexes would be no shorter. */
  boolean isDense() {
    long range = values[values.length - 1] - values[0];
    return range >= 0 && range < values.length + values.length / 4;
  }

  /** Maps a key to a number below a bound. Consecutive keys land evenly spread. */
  static int scatter(long key, int bound) {
    return (int) ((((key * GOLDEN_RATIO) >>> 32) * bound) >>> 32);
  }

  /** Returns the slot that holds a value, else a free one, else -1. */
  private static int slotOf(long value, short[] slots, long[] seen) {
    int slot = scatter(value ^ (value >>> 32), slots.length);
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      if (slots[slot] == 0 || seen[slots[slot] - 1] == value) {
        return slot;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    return -1;
  }
}
