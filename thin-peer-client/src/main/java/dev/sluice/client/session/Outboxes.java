package dev.sluice.client.session;

import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.NotStored;
import dev.sluice.proto.wire.Stored;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * The publishers that have unacknowledged readings, or an unreported failure. Others are not kept.
 */
final class Outboxes {
  private final LongSupplier ids;
  private final Set<Outbox> busy = new LinkedHashSet<>();
  private final Map<Long, Outbox> inFlight = new HashMap<>();
  private Hello broker = Hello.getDefaultInstance();

  Outboxes(LongSupplier ids) {
    this.ids = ids;
  }

  long newId() {
    return ids.getAsLong();
  }

  void setBusy(Outbox outbox, boolean isBusy) {
    if (isBusy) {
      busy.add(outbox);
    } else {
      busy.remove(outbox);
    }
  }

  void expectAnswers(long id, Outbox outbox) {
    inFlight.put(id, outbox);
  }

  void expectNoAnswers(long id) {
    inFlight.remove(id);
  }

  /** Returns how many publishers have batches in flight. */
  int inFlightCount() {
    return inFlight.size();
  }

  boolean anyInFlight() {
    return !inFlight.isEmpty();
  }

  /** Returns the id of the broker's site, or 0 if it stands alone. */
  long site() {
    return broker.getSite();
  }

  /** Returns whether a broker can tell which of the batches in flight are stored. */
  boolean knowsBatches(Hello other) {
    return other.getSite() == site() && (site() != 0 || other.getBroker() == broker.getBroker());
  }

  void connected(Hello newBroker) {
    boolean same = knowsBatches(newBroker);
    broker = newBroker;
    List.copyOf(busy).forEach(outbox -> outbox.connected(same));
  }

  void onStored(Stored stored) {
    Outbox outbox = inFlight.get(stored.getPublisher());
    if (outbox != null) {
      outbox.onStored(stored.getSequence());
    }
  }

  void onNotStored(NotStored refusal) {
    Outbox outbox = inFlight.get(refusal.getPublisher());
    if (outbox != null) {
      outbox.onNotStored(refusal);
    }
  }

  void abandonAll(String reason) {
    List.copyOf(busy).forEach(outbox -> outbox.abandon(reason));
  }

  List<CompletableFuture<Optional<String>>> flushAll() {
    return List.copyOf(busy).stream().map(Outbox::flush).toList();
  }
}
