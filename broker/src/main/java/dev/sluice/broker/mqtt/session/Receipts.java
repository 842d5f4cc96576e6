package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.mqtt.store.Memo;
import dev.sluice.proto.wire.MqttState;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;

/**
 * The identifiers of a client's own messages at QoS 2, by which a repeat is known. Each is
 * <em>arriving</em> on its way to the disk, and <em>stored</em> from then until it is released.
 */
final class Receipts {
  private final Memo progress;
  private final IntSet arriving = new IntOpenHashSet(0);
  private final IntSet stored = new IntOpenHashSet(0);
  private long savedAsOf;

  Receipts(Memo progress) {
    this.progress = progress;
  }

  boolean isArriving(int id) {
    return arriving.contains(id);
  }

  boolean isAnyArriving() {
    return !arriving.isEmpty();
  }

  boolean isStored(int id) {
    return stored.contains(id);
  }

  void onArrival(int id) {
    arriving.add(id);
  }

  /** The log has answered, either way. */
  void onOutcome(int id) {
    arriving.remove(id);
  }

  /** The log has the message at this position, from this run or from the last. */
  void onStored(int id, long position) {
    if (position >= savedAsOf) {
      stored.add(id);
      progress.later();
    }
  }

  /** Forgets an identifier, and returns whether it was stored. */
  boolean release(int id) {
    return stored.remove(id);
  }

  void save(MqttState.Progress.Builder saved) {
    saved.addAllReceivedIds(stored);
  }

  void recall(MqttState.Progress saved) {
    savedAsOf = saved.getAsOf();
    stored.addAll(saved.getReceivedIdsList());
  }
}
