package dev.sluice.broker.dedup;

import dev.sluice.broker.dedup.kept.Memory;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.operator.Strand;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import java.io.IOException;
import java.util.BitSet;
import java.util.function.Consumer;

/**
 * One query's verdicts on one of this broker's origins, in log order from a subscription's start.
 * They follow from the log alone, so a sieve that is lost is made again, and subscribers that agree
 * in query and start share one. Used on the loop.
 */
final class Sieve {
  final Recipe recipe;

  private final Strand strand;
  private final Judge judge;
  private final Scratch.Space space;
  private final DroppedPositions dropped;
  private long position;

  Sieve(
      Recipe recipe, long start, Services services, Memory memory, Consumer<Throwable> onFailure) {
    this.recipe = recipe;
    this.strand = new Strand(services.context(), onFailure);
    this.judge = new Judge(recipe, memory, services.scratch());
    this.space = services.scratch().newSpace();
    this.dropped = new DroppedPositions(space);
    this.position = start;
  }

  /** Returns the first position that it has not been shown. */
  long position() {
    return position;
  }

  /**
   * Finds which rows are dropped.
   *
   * @param readings all that the query wants of a range, which starts no later than the position
   * @param upTo where that range ends
   * @param floor the position before which readings have expired
   */
  void sift(Batch readings, long upTo, long floor, Consumer<BitSet> done) {
    int known = Rows.countBefore(readings, position);
    position = Math.max(position, upTo);
    if (readings.size() == 0) {
      done.accept(new BitSet());
    } else {
      strand.submit(() -> sift(readings, known, floor), done);
    }
  }

  private BitSet sift(Batch readings, int known, long floor) throws IOException {
    long[] positions = Rows.words(readings, Meta.POSITION);
    BitSet rows = new BitSet(readings.size());
    for (int row = 0; row < known; row++) {
      rows.set(row, dropped.contains(positions[row]));
    }
    BitSet fresh = judge.judge(readings.slice(known, readings.size()), 0, 1, floor).dropped();
    for (int i = fresh.nextSetBit(0); i >= 0; i = fresh.nextSetBit(i + 1)) {
      rows.set(known + i);
      dropped.add(positions[known + i]);
    }
    dropped.forgetBefore(Math.min(floor, positions[0]));
    return rows;
  }

  Status.Dedup report(boolean idle) {
    return judge.report("origin", idle);
  }

  void close() {
    strand.close(
        () -> {
          judge.close();
          space.close();
        });
  }
}
