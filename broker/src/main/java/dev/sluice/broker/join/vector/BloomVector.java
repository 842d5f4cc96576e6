package dev.sluice.broker.join.vector;

import dev.sluice.proto.wire.JoinShape;
import dev.sluice.readings.Batch;
import java.io.IOException;

/** Stands for a set of keys: it passes each reading that may pair with one, and few others. */
public sealed interface BloomVector permits SparseVector, ClassicVector {
  /** The most keys in one, which keeps it within a frame. */
  int MAX_KEYS = 1 << 19;

  /** Makes a vector of keys, which may be in any order and repeat. */
  static BloomVector of(Keys keys, JoinShape shape) {
    return shape.getBits() == 0
        ? ClassicVector.of(keys)
        : SparseVector.of(keys.distinct(), shape.getBits());
  }

  /**
   * Reads what {@link #toBatch} made.
   *
   * @throws IllegalArgumentException if the batch is no vector of that shape
   */
  static BloomVector read(Batch batch, JoinShape shape) {
    return shape.getBits() == 0
        ? ClassicVector.read(batch)
        : SparseVector.read(batch, shape.getBits());
  }

  /** Returns the form in which it crosses a link. */
  Batch toBatch();

  /**
   * Hands over the readings in a range of an index that pass, some of them more than once. Returns
   * about what share of the vector's keys found a reading.
   */
  double probe(KeyIndex index, Range range, KeyIndex.Sink sink) throws IOException;
}
