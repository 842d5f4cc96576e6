package dev.sluice.broker.sharing;

import dev.sluice.predicate.cover.Demand;
import dev.sluice.readings.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commits of an origin that this broker stores, whole, as they happen. It waits for nobody: a
 * reader that falls out of the cache goes to the disk.
 */
final class HeadFeed extends Feed {
  private long lastSeatedNanos;

  HeadFeed(Relay relay, long head) {
    super(relay, head, Reader.ENDLESS, false);
    lastSeatedNanos = relay.context().loop().nanos();
    receive(new Slice(head, head, version(), Batch.EMPTY, null), true);
  }

  void onCommit(Batch batch, long head) {
    receive(new Slice(position(), head, version(), batch, null), true);
  }

  @Override
  boolean covers(Reader reader) {
    return true;
  }

  @Override
  boolean widenFor(Reader reader, @Nullable List<Demand> added) {
    return false;
  }

  @Override
  void supply() {
    if (relay.hasReaders()) {
      lastSeatedNanos = relay.context().loop().nanos();
    }
  }

  @Override
  boolean lingers() {
    return relay.hasReaders()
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
