package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads this broker's log, a little ahead of its readers. Its cover is a field list alone. */
final class DiskFeed extends Feed {
  private final Log log;
  private FieldSet fields = FieldSet.NONE;
  private boolean reading;

  DiskFeed(Relay relay, Log log, long from, long end, boolean alone) {
    super(relay, from, end, alone);
    this.log = log;
  }

  @Override
  boolean covers(Reader reader) {
    return fields.containsAll(reader.fields());
  }

  @Override
  boolean widenFor(Reader reader, @Nullable List<Demand> added) {
    boolean changed = !covers(reader);
    fields = fields.union(reader.fields());
    return changed;
  }

  @Override
  void supply() {
    long from = position();
    long to = Math.min(end, relay.head());
    int version = version();
    if (reading) {
      return;
    } else if (from >= to) {
      if (answeredVersion() != version) {
        receive(new Slice(from, from, version, Batch.EMPTY, null), true);
      }
    } else if (heldBytes() < relay.context().limits().windowBytes() / 2) {
      reading = true;
      relay.context().count(Counter.LOG_READS);
      Log.Wanted wanted = new Log.Wanted(fields::wants, fields.time());
      log.read(relay.origin().id(), from, to, wanted, range -> onRead(range, version, to));
    }
  }

  private void onRead(Log.Range range, int version, long headWhenAsked) {
    reading = false;
    if (!isClosed()) {
      Batch batch = range.batch().withProvenance(relay.provenance());
      receive(
          new Slice(range.from(), range.to(), version, batch, range.lost()),
          range.to() == headWhenAsked);
      // The next read then runs while the readers filter this one.
      supply();
    }
  }
}
