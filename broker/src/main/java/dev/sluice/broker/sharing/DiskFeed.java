package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.payload.Payloads;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads this broker's log, a little ahead of its readers. Its cover is a field list alone. */
final class DiskFeed extends Feed {
  private final Log log;
  private final Unpacking unpacking = new Unpacking(this);
  private FieldSet fields = FieldSet.NONE;
  private boolean reading;

  DiskFeed(Relay relay, Log log, long from, long end, boolean alone) {
    super(relay, from, end, alone);
    this.log = log;
  }

  @Override
  boolean covers(Reader reader) {
    return fields.containsAll(reader.fields()) && unpacking.covers(reader);
  }

  @Override
  boolean widenFor(Reader reader, @Nullable List<Demand> added) {
    boolean changed = !fields.containsAll(reader.fields());
    fields = fields.union(reader.fields());
    return unpacking.widenFor(reader, added) || changed;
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
      Log.Wanted wanted = Payloads.storedFor(fields);
      log.read(relay.origin().id(), from, to, wanted, range -> onRead(range, version, to));
    }
  }

  private void onRead(Log.Range range, int version, long headWhenAsked) {
    if (isClosed()) {
      return;
    }
    Batch batch = range.batch().withProvenance(relay.provenance());
    boolean atHead = range.to() == headWhenAsked;
    if (!Payloads.areRaw(batch) || !Payloads.areNeededFor(fields)) {
      receive(new Slice(range.from(), range.to(), version, batch, range.lost()), atHead);
      readOn();
      return;
    }
    // Off the loop, so that a replay's parsing delays no live message.
    relay
        .context()
        .offload(
            unpacking.plan(batch),
            (parts, fault) -> {
              if (parts == null) {
                throw new IllegalStateException("payloads could not be unpacked", fault);
              } else if (!isClosed()) {
                unpacking.deliver(parts, range.from(), range.to(), version, atHead);
                readOn();
              }
            });
  }

  /** Starts the next read, which then runs while the readers filter this one. */
  private void readOn() {
    reading = false;
    supply();
  }
}
