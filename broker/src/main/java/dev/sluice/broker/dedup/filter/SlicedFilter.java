package dev.sluice.broker.dedup.filter;

/**
 * A counting Bloom filter of a fixed size. Each hash function has a slice of the counters to
 * itself, so every key has exactly one counter in each, and none is unusually prone to errors.
 */
final class SlicedFilter {
  private final int slices;
  private final int sliceCounters;
  private final long salt;
  private final Counters counters;
  private long nonZero;

  /** Makes an empty filter. Those with different salts err on different keys. */
  SlicedFilter(int slices, int sliceCounters, long salt) {
    this.slices = slices;
    this.sliceCounters = sliceCounters;
    this.salt = salt;
    this.counters = new Counters(slices * sliceCounters);
  }

  /** Returns whether half its counters are in use, at which it errs once in 2^slices. */
  boolean isFull() {
    return 2 * nonZero >= size();
  }

  boolean isEmpty() {
    return nonZero == 0;
  }

  long size() {
    return (long) slices * sliceCounters;
  }

  long bytes() {
    return counters.bytes();
  }

  /** Returns the least of a key's counters, which is at least how often it is held. */
  long count(long hash) {
    long least = Long.MAX_VALUE;
    for (int slice = 0; slice < slices && least > 0; slice++) {
      least = Math.min(least, counters.get(index(hash, slice)));
    }
    return least;
  }

  /** Reads some keys' counters into cache, in at most so many slices. */
  long fetch(long[] hashes, int most) {
    int[] indexes = new int[hashes.length];
    long sum = 0;
    for (int slice = 0; slice < Math.min(slices, most); slice++) {
      for (int i = 0; i < hashes.length; i++) {
        indexes[i] = index(hashes[i], slice);
      }
      sum += counters.fetch(indexes);
    }
    return sum;
  }

  void add(long hash) {
    for (int slice = 0; slice < slices; slice++) {
      nonZero += counters.add(index(hash, slice), 1) == 1 ? 1 : 0;
    }
  }

  void remove(long hash) {
    if (count(hash) == 0) {
      throw new IllegalArgumentException("the filter does not hold that key");
    }
    for (int slice = 0; slice < slices; slice++) {
      nonZero -= counters.add(index(hash, slice), -1) == 0 ? 1 : 0;
    }
    if (nonZero == 0) {
      counters.clear();
    }
  }

  private int index(long hash, int slice) {
    return slice * sliceCounters + Bits.below(Bits.derive(hash, salt + slice), sliceCounters);
  }
}
