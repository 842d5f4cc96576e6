package dev.sluice.broker.join.vector;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.IOException;
import java.util.List;

/**
 * A Bloom vector with one hash, and a section of 2^bits bits for each time bucket that has a key.
 *
 * <p>Only the set bits are held, and they travel as the gaps between them, which the batch codec
 * gives a Golomb-Rice code. For a false-positive rate p that takes about log2(1/p) + 1.5 bits a
 * key, against 1.44 log2(1/p) for the best plain vector. And since a key's bit is the start of its
 * hash, the readings that pass are looked up in a sorted index, at a cost that its size hardly
 * affects.
 */
final class SparseVector implements BloomVector {
  private final int bits;

  /** The set bits in order, each as its bucket and its place in that section. */
  private final Keys ones;

  private SparseVector(int bits, Keys ones) {
    require(bits > 0 && bits < Keying.HASH_BITS);
    this.bits = bits;
    this.ones = ones;
  }

  static SparseVector of(Keys sorted, int bits) {
    Keys ones = new Keys();
    for (int i = 0; i < sorted.size(); i++) {
      long place = sorted.hash(i) >>> (Keying.HASH_BITS - bits);
      if (!ones.endsWith(sorted.bucket(i), place)) {
        ones.add(sorted.bucket(i), place);
      }
    }
    return new SparseVector(bits, ones);
  }

  static SparseVector read(Batch batch, int bits) {
    require(batch.width() == 2);
    long[] buckets = batch.column(0).words();
    long[] gaps = batch.column(1).words();
    Keys ones = new Keys();
    for (int i = 0; i < batch.size(); i++) {
      long place = sectionGoesOn(buckets, i) ? ones.hash(i - 1) + 1 + gaps[i] : gaps[i];
      require(gaps[i] >= 0 && place >>> bits == 0);
      ones.add(buckets[i], place);
    }
    return new SparseVector(bits, ones);
  }

  @Override
  public Batch toBatch() {
    int size = ones.size();
    long[] buckets = new long[size];
    long[] gaps = new long[size];
    for (int i = 0; i < size; i++) {
      buckets[i] = ones.bucket(i);
      gaps[i] = sectionGoesOn(buckets, i) ? ones.hash(i) - ones.hash(i - 1) - 1 : ones.hash(i);
    }
    return Batch.of(
        size,
        List.of("bucket", "gap"),
        List.of(Column.of(size, Kind.INTEGER, buckets), Column.of(size, Kind.INTEGER, gaps)));
  }

  @Override
  public double probe(KeyIndex index, Range range, KeyIndex.Sink sink) throws IOException {
    int dropped = Keying.HASH_BITS - bits;
    int hits = 0;
    for (int i = 0; i < ones.size(); i++) {
      long lowHash = ones.hash(i) << dropped;
      long highHash = lowHash | ((1L << dropped) - 1);
      hits += index.findNear(ones.bucket(i), lowHash, highHash, range, sink) ? 1 : 0;
    }
    return hits / (double) Math.max(1, ones.size());
  }

  private static boolean sectionGoesOn(long[] buckets, int index) {
    return index > 0 && buckets[index] == buckets[index - 1];
  }

  private static void require(boolean sound) {
    if (!sound) {
      throw new IllegalArgumentException("a vector of keys is malformed");
    }
  }
}
