package dev.sluice.broker.join.vector;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * The vector of Sridevi, Rohini, Kameswari and Ramakrishna's "Bloom Vector Join for Sensor Query
 * Processing": 8 bits a key, 3 hashes, and no regard for time. It passes 3% of other keys, and
 * every reading in the range must be tested against it. It is here to be compared with.
 */
final class ClassicVector implements BloomVector {
  private static final List<LongUnaryOperator> HASHES =
      List.of(key -> key, HashCommon::murmurHash3, key -> HashCommon.murmurHash3(~key));

  private final int length;
  private final List<LongUnaryOperator> hashes;
  private final BitSet bits;

  ClassicVector(int length, List<LongUnaryOperator> hashes, BitSet bits) {
    this.length = length;
    this.hashes = hashes;
    this.bits = bits;
  }

  static ClassicVector of(Keys keys) {
    LongOpenHashSet distinct = new LongOpenHashSet();
    for (int i = 0; i < keys.size(); i++) {
      distinct.add(keys.hash(i));
    }
    int length = Byte.SIZE * Math.max(1, distinct.size());
    ClassicVector vector = new ClassicVector(length, HASHES, new BitSet());
    distinct.forEach(vector::add);
    return vector;
  }

  static ClassicVector read(Batch batch) {
    if (batch.size() == 1
        && batch.width() == 1
        && batch.column(0).get(0) instanceof byte[] bytes
        && bytes.length > 0) {
      return new ClassicVector(Byte.SIZE * bytes.length, HASHES, BitSet.valueOf(bytes));
    }
    throw new IllegalArgumentException("a vector of keys is malformed");
  }

  void add(long key) {
    hashes.forEach(hash -> bits.set(bitFor(hash, key)));
  }

  private boolean mayHold(long key) {
    for (LongUnaryOperator hash : hashes) {
      if (!bits.get(bitFor(hash, key))) {
        return false;
      }
    }
    return true;
  }

  private int bitFor(LongUnaryOperator hash, long key) {
    return Math.floorMod(hash.applyAsLong(key), length);
  }

  @Override
  public Batch toBatch() {
    byte[] bytes = Arrays.copyOf(bits.toByteArray(), length / Byte.SIZE);
    return Batch.of(1, List.of("bits"), List.of(Column.constant(1, bytes)));
  }

  @Override
  public double probe(KeyIndex index, Range range, KeyIndex.Sink sink) throws IOException {
    int keys = Math.max(1, length / Byte.SIZE);
    LongOpenHashSet passed = new LongOpenHashSet();
    index.forEach(
        range,
        (position, bucket, hash) -> {
          if (mayHold(hash)) {
            sink.take(position, bucket, hash);
            if (passed.size() < keys) {
              passed.add(hash);
            }
          }
        });
    return passed.size() / (double) keys;
  }
}
