package dev.sluice.broker.join.vector;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;

/** A list of keys, each a time bucket and a hash. */
public final class Keys {
  private final LongArrayList buckets = new LongArrayList();
  private final LongArrayList hashes = new LongArrayList();

  /** Makes an empty list. */
  public Keys() {}

  /** Adds a key at the end. */
  public void add(long bucket, long hash) {
    buckets.add(bucket);
    hashes.add(hash);
  }

  /** Returns the number of keys. */
  public int size() {
    return buckets.size();
  }

  /** Returns one key's bucket. */
  public long bucket(int index) {
    return buckets.getLong(index);
  }

  /** Returns one key's hash. */
  public long hash(int index) {
    return hashes.getLong(index);
  }

  /** Returns whether the list ends with this key. */
  public boolean endsWith(long bucket, long hash) {
    return size() > 0 && hash(size() - 1) == hash && bucket(size() - 1) == bucket;
  }

  /** Sorts the list by bucket, then hash, and returns a new one that has each key once. */
  public Keys distinct() {
    LongArrays.radixSort(buckets.elements(), hashes.elements(), 0, size());
    Keys distinct = new Keys();
    for (int i = 0; i < size(); i++) {
      if (!distinct.endsWith(bucket(i), hash(i))) {
        distinct.add(bucket(i), hash(i));
      }
    }
    return distinct;
  }

  /** Returns how many keys share a bucket with the average one. The list is sorted. */
  public long crowd() {
    long squares = 0;
    for (int start = 0, end = 0; start < size(); start = end) {
      while (end < size() && bucket(end) == bucket(start)) {
        end++;
      }
      squares += (long) (end - start) * (end - start);
    }
    return squares / Math.max(1, size());
  }
}
