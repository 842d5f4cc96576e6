package dev.sluice.broker.dedup;

import dev.sluice.broker.dedup.kept.KeptKeys;
import dev.sluice.broker.dedup.kept.Memory;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.key.RowKeys;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Keeps or drops readings, in the order in which it is shown them. Used on a strand. */
final class Judge implements AutoCloseable {
  /** A tag is an origin's rank above a position: room for 281 trillion readings at each. */
  private static final int POSITION_BITS = 48;

  static final int MAX_ORIGINS = (1 << (Long.SIZE - 1 - POSITION_BITS)) - 1;

  /**
   * The verdicts on a batch.
   *
   * @param dropped by row
   * @param grounds by rank, the last position of a reading for whose sake one was dropped, or -1
   */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Verdicts(BitSet dropped, long[] grounds) {}

  private record Tally(long readings, long dropped, long diskChecks, long filterBytes) {}

  private final Recipe recipe;
  private final Scratch.Space space;
  private final KeptKeys kept;
  private final Map<Integer, Long> floors = new HashMap<>();
  private boolean floorHasRisen;
  private volatile Tally tally = new Tally(0, 0, 0, 0);

  Judge(Recipe recipe, Memory memory, Scratch scratch) {
    this.recipe = recipe;
    this.space = scratch.newSpace();
    this.kept = memory.newSet(recipe.dedup().spanNanos(), recipe.dedup().errorRate(), space);
  }

  /**
   * Judges readings of the origin that has a rank, among so many.
   *
   * @param floor the position before which that origin's readings have expired
   */
  Verdicts judge(Batch readings, int rank, int origins, long floor) throws IOException {
    int size = readings.size();
    RowKeys keys = new RowKeys();
    keys.load(
        recipe.dedup().keys(), new Evaluator(readings), IntStream.range(0, size).toArray(), size);
    long[] times = Rows.words(readings, Meta.TIME);
    long[] positions = Rows.words(readings, Meta.POSITION);
    BitSet dropped = new BitSet(size);
    long[] grounds = new long[origins];
    Arrays.fill(grounds, -1);
    boolean groundsUnknown = false;
    kept.expect(keys, times);
    for (int row = 0; row < size; row++) {
      long tag = (long) rank << POSITION_BITS | positions[row];
      long verdict = keys.hasNull(row) ? KeptKeys.KEPT : kept.offer(keys, row, times[row], tag);
      dropped.set(row, verdict != KeptKeys.KEPT);
      if (verdict == KeptKeys.REPEATS_SOME) {
        groundsUnknown = true;
      } else if (verdict != KeptKeys.KEPT) {
        grounds[rankOf(verdict)] = Math.max(grounds[rankOf(verdict)], positionOf(verdict));
      }
    }
    if (groundsUnknown) {
      Arrays.fill(grounds, Long.MAX_VALUE);
    }
    expire(rank, floor);
    count(size, dropped.cardinality());
    return new Verdicts(dropped, grounds);
  }

  private void expire(int rank, long floor) throws IOException {
    if (floor > floors.getOrDefault(rank, 0L)) {
      floors.put(rank, floor);
      floorHasRisen = true;
    }
    if (floorHasRisen) {
      floorHasRisen = !kept.forget(tag -> positionOf(tag) < floors.getOrDefault(rankOf(tag), 0L));
    }
  }

  private static int rankOf(long tag) {
    return (int) (tag >>> POSITION_BITS);
  }

  private static long positionOf(long tag) {
    return tag & ((1L << POSITION_BITS) - 1);
  }

  private void count(int readings, int dropped) {
    Tally old = tally;
    tally =
        new Tally(
            old.readings + readings, old.dropped + dropped, kept.diskChecks(), kept.filterBytes());
  }

  /** May be called on any thread. */
  Status.Dedup report(String role, boolean idle) {
    Tally now = tally;
    return Status.Dedup.newBuilder()
        .setQuery(Descriptions.shorten(recipe.sql()))
        .setRole(idle ? role + ", idle" : role)
        .setReadings(now.readings)
        .setDropped(now.dropped)
        .setDiskChecks(now.diskChecks)
        .setFilterBytes(now.filterBytes)
        .build();
  }

  @Override
  public void close() {
    kept.close();
    space.close();
  }
}
