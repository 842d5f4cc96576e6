package dev.sluice.broker.dedup;

import dev.sluice.broker.routing.Packet;
import dev.sluice.proto.wire.Sift;
import dev.sluice.proto.wire.Sifted;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Provenance;
import java.util.List;

/**
 * What an origin has sent of its positions before {@code to}.
 *
 * @param rows readings with all that the query selects
 * @param echoes other readings, with their keys and times alone
 * @param floor the position before which its readings have expired
 */
record Page(long to, Batch rows, Batch echoes, long floor, List<Sifted.Loss> losses) {
  /** Throws IllegalArgumentException if the answer does not fit the question. */
  static Page of(Sift question, Packet answer, Provenance provenance) {
    Sifted sifted = answer.routed().getSifted();
    long to = question.getFrom() + sifted.getLength();
    require(to > question.getFrom() && (!question.hasTo() || to <= question.getTo()));
    require(answer.batches().size() == 2);
    Batch rows = answer.batches().get(0);
    Batch echoes = answer.batches().get(1);
    check(rows, question.getFrom(), to, question.getWant() == Sift.Want.KEPT_AND_ECHOES);
    check(echoes, question.getFrom(), to, true);
    return new Page(
        to,
        rows.withProvenance(provenance),
        echoes.withProvenance(provenance),
        sifted.getFloor(),
        sifted.getLossesList());
  }

  private static void check(Batch batch, long from, long to, boolean timed) {
    if (batch.size() > 0) {
      require(batch.meta(Meta.POSITION) != null && (!timed || batch.meta(Meta.TIME) != null));
      long least = from;
      for (long position : Rows.positions(batch)) {
        require(position >= least && position < to);
        least = position + 1;
      }
    }
  }

  private static void require(boolean sound) {
    if (!sound) {
      throw new IllegalArgumentException("sent a page that does not fit what was asked");
    }
  }

  /** Returns the time of an early reading, in a page that was asked for with echoes. */
  long firstTimeNanos() {
    Batch some = rows.size() > 0 ? rows : echoes;
    return some.size() == 0 ? Long.MIN_VALUE : Rows.words(some, Meta.TIME)[0];
  }
}
