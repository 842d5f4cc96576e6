package dev.sluice.broker.sharing;

import dev.sluice.broker.payload.Payloads;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.readings.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commits of an origin that this broker stores, whole, as they happen. It waits for nobody: a
 * reader that falls out of the cache goes to the disk.
 */
final class HeadFeed extends Feed {
  private final Unpacking unpacking = new Unpacking(this);
  private long lastSeatedNanos;

  HeadFeed(Relay relay, long head) {
    super(relay, head, Reader.ENDLESS, false);
    lastSeatedNanos = relay.context().loop().nanos();
    receive(new Slice(head, head, version(), Batch.EMPTY, null), true);
  }

  void onCommit(Batch batch, long head) {
    List<Batch> parts = Payloads.areRaw(batch) ? unpacking.plan(batch).get() : List.of(batch);
    unpacking.deliver(parts, position(), head, version(), true);
  }

  @Override
  boolean covers(Reader reader) {
    return unpacking.covers(reader);
  }

  @Override
  boolean widenFor(Reader reader, @Nullable List<Demand> added) {
    return unpacking.widenFor(reader, added);
  }

  @Override
  void onDeparture(List<Demand> demands, boolean mayReturn) {
    unpacking.onDeparture();
  }

  @Override
  void supply() {
    if (answeredVersion() != version()) {
      receive(new Slice(position(), position(), version(), Batch.EMPTY, null), true);
    }
    if (relay.seating().hasReaders()) {
      lastSeatedNanos = relay.context().loop().nanos();
    }
  }

  @Override
  boolean lingers() {
    return relay.seating().hasReaders()
        || relay.context().since(lastSeatedNanos).compareTo(Shelf.LIFETIME) < 0;
  }

  // The log has them close by, and the collector would pause to copy them.
  @Override
  boolean cachesForNewcomers() {
    return false;
  }

  @Override
  boolean waitsForReaders() {
    return false;
  }
}
