package dev.sluice.broker.join.site;

import dev.sluice.broker.join.site.Outbox.Entries;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.log.Joiner;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.payload.Payloads;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.JoinAnswer;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Reads the readings for some of an outbox from the log, as many as make a page. */
final class Fetching {
  /** Readings further apart than this are read separately, not with all that lie between. */
  private static final int MAX_SKIPPED = 512;

  private final Session session;
  private final Entries entries;
  private final FieldSet fields;
  private final BiConsumer<JoinAnswer.Page.Builder, List<Batch>> done;
  private final JoinAnswer.Page.Builder page = JoinAnswer.Page.newBuilder();
  private final List<Batch> batches = new ArrayList<>();
  private Joiner joiner = new Joiner();
  private long weight;
  private int next;

  Fetching(
      Session session,
      Entries entries,
      FieldSet fields,
      BiConsumer<JoinAnswer.Page.Builder, List<Batch>> done) {
    this.session = session;
    this.entries = entries;
    this.fields = fields;
    this.done = done;
  }

  /** Reads on, and hands over the page once it is whole. */
  void proceed() {
    boolean isWhole = next == entries.size() || weight >= session.limits.pageWeight();
    if (isWhole || !followsOn(next)) {
      endBatch(next - 1);
    }
    if (isWhole) {
      done.accept(page.setOffset(entries.offset()).setCount(next), batches);
      return;
    }
    int end = next + 1;
    while (end < entries.size()
        && followsOn(end)
        && entries.position(end) - entries.position(end - 1) <= MAX_SKIPPED) {
      end++;
    }
    int last = end - 1;
    session.log.read(
        session.relay.origin().id(),
        entries.position(next),
        entries.position(last) + 1,
        Payloads.storedFor(fields),
        range -> onRead(range, last));
  }

  /** A batch's positions rise, and all were chosen in the same way. */
  private boolean followsOn(int index) {
    return index > 0
        && entries.position(index) > entries.position(index - 1)
        && entries.isSifted(index) == entries.isSifted(index - 1);
  }

  private void onRead(Log.Range range, int last) {
    int first = next;
    int[] rows = new int[last + 1 - first];
    for (; next <= last && entries.position(next) < range.to(); next++) {
      rows[next - first] = (int) (entries.position(next) - range.from());
    }
    if (range.lost() != null) {
      session.onLost(new Range(range.from(), range.to()), range.lost());
    } else if (range.batch().size() > 0) {
      for (Batch part : Payloads.unpack(range.batch().gather(rows, next - first), fields)) {
        Batch chosen = fields.trim(fields.project(part));
        weight += chosen.weight();
        while (!joiner.offer(chosen)) {
          endBatch(first);
        }
      }
    }
    proceed();
  }

  private void endBatch(int entry) {
    if (joiner.rows() > 0) {
      batches.add(joiner.join());
      page.addSifted(entries.isSifted(entry));
      joiner = new Joiner();
    }
  }
}
