package dev.sluice.broker.join.vector;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.key.RowKeys;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/**
 * Gives each reading of one side a key: its time bucket, and the hash of what ON compares. A bucket
 * is as long as WITHIN, so a reading's partners have its hash, and its bucket or one next to that.
 * Belongs to one strand.
 */
public final class Keying {
  /** A hash has this many bits and no sign, so hashes that start alike sort together. */
  public static final int HASH_BITS = Long.SIZE - 1;

  /** No bucket of this length or more is so far out that its neighbour would overflow. */
  private static final long SHORTEST_BUCKET_NANOS = 4;

  /** Takes the keys of a batch. */
  public interface Sink {
    /** Takes one row's. */
    void take(int row, long position, long bucket, long hash) throws IOException;
  }

  private final List<Expr> parts;
  private final long bucketNanos;
  private final RowKeys keys = new RowKeys();

  /** Makes keys of a query's outputs. */
  public Keying(Query keyQuery, long withinNanos) {
    this.parts = keyQuery.outputs().stream().map(o -> Objects.requireNonNull(o.expr())).toList();
    this.bucketNanos = Math.max(SHORTEST_BUCKET_NANOS, withinNanos);
  }

  /** Returns how many buckets away a partner can be. */
  public static int reach(long withinNanos) {
    return withinNanos == 0 ? 0 : 1;
  }

  /** Returns the words of a meta column that a stored batch has. */
  public static long[] words(Batch batch, Meta meta) {
    return Objects.requireNonNull(batch.meta(meta), "a batch lacks times or positions").words();
  }

  /** Hands over the keys of some rows, less those that equal nothing, such as absent ones. */
  public void forEach(Evaluator evaluator, int[] rows, int count, Sink sink) throws IOException {
    long[] times = words(evaluator.batch(), Meta.TIME);
    long[] positions = words(evaluator.batch(), Meta.POSITION);
    keys.load(parts, evaluator, rows, count);
    for (int i = 0; i < count; i++) {
      if (keys.isComparable(i)) {
        int row = rows[i];
        sink.take(row, positions[row], Math.floorDiv(times[row], bucketNanos), keys.hash(i) >>> 1);
      }
    }
  }
}
