package dev.sluice.broker.mqtt.store;

import dev.sluice.broker.catalog.BadReading;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.client.Unstored;
import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.topic.MessageBuilder;
import dev.sluice.broker.topic.Messages;
import dev.sluice.readings.Batch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts messages in the log. All that every client sends in one turn of the loop is one batch, and
 * the log syncs once for all the batches that wait. Callbacks run in the order that they were
 * given.
 */
public final class Inlet {
  private final Context context;
  private final Log log;
  private final Catalog catalog;
  private final Unstored unstored;
  private final Chore flush;
  private final MessageBuilder builder = new MessageBuilder();

  /** The callbacks of each batch that has had no outcome; the last may still be in the builder. */
  private final Deque<List<Consumer<Log.Outcome>>> waiting = new ArrayDeque<>();

  private long publisher;
  private long sequence;

  /** How many of the waiting batches, from the first on, the log refuses because it refused one. */
  private int doomedBatches;

  /** How many of them, from the first on, it takes to include every message that is settled. */
  private int settledBatches;

  /** Makes one that shares its ceiling with the other doors. */
  public Inlet(Context context, Log log, Catalog catalog, Unstored unstored) {
    this.context = context;
    this.log = log;
    this.catalog = catalog;
    this.unstored = unstored;
    this.flush = new Chore(context.loop(), this::flush);
  }

  /** Stores a message with its {@link Sender}. The outcome comes after the commit. */
  public void add(Message message, long sender, @Nullable Consumer<Log.Outcome> done) {
    if (builder.size() == 0) {
      waiting.add(new ArrayList<>());
      flush.soon();
    }
    int row = message.addTo(builder);
    if (sender != Sender.NOBODY) {
      builder.column(Sender.ATTRIBUTE).setLong(row, sender);
    }
    if (done != null) {
      waiting.getLast().add(done);
    }
    if (done == null || message.retain()) {
      settledBatches = waiting.size();
    }
    if (builder.isFull()) {
      flush();
    }
  }

  /** Runs a task once every message added so far has had its outcome, which may be at once. */
  public void afterOutcomes(Runnable task) {
    if (waiting.isEmpty()) {
      task.run();
    } else {
      waiting.getLast().add(outcome -> task.run());
    }
  }

  /**
   * Returns whether a message is on its way that a new subscription must count as past: one whose
   * publisher waits for no answer, or a retained value.
   */
  public boolean hasSettledMessages() {
    return settledBatches > 0;
  }

  /**
   * Returns whether some publishers have yet to hear that a message is refused. Until then they
   * must add none, or it could be stored ahead of the one that they will send again.
   */
  public boolean isRefusing() {
    return doomedBatches > 0;
  }

  /** Returns whether publishers should wait for {@link #whenIdle}. */
  public boolean isBusy() {
    return unstored.isFull();
  }

  /** Runs a task once the disk has caught up. Call it only while busy. */
  public void whenIdle(Runnable resume) {
    context.count(Counter.PUBLISHER_PAUSES);
    unstored.whenRelieved(resume);
  }

  /** Hands the log what has been added, so that whatever it is given next is stored no sooner. */
  public void flush() {
    if (builder.size() == 0) {
      return;
    }
    Batch batch = builder.build();
    long weight = batch.weight();
    Optional<String> refusal = unstored.refusal().or(() -> catalog.refusal(Messages.STREAM));
    unstored.add(weight);
    if (sequence++ == 0) {
      publisher = context.random().nextLong();
    }
    long by = publisher;
    Consumer<Log.Outcome> done = outcome -> onOutcome(by, batch.size(), weight, outcome);
    try {
      if (refusal.isEmpty()) {
        log.append(Messages.STREAM, by, sequence, catalog.admit(Messages.STREAM, batch), done);
        return;
      }
    } catch (BadReading bad) {
      refusal = Optional.of(bad.getMessage());
    }
    log.refuse(Messages.STREAM, by, sequence, refusal.get(), done);
  }

  private void onOutcome(long by, int messages, long weight, Log.Outcome outcome) {
    if (outcome.refusal() != null) {
      context.count(Counter.REFUSED_MQTT_MESSAGES, messages);
      if (by == publisher && sequence != 0) {
        flush();
        doomedBatches = waiting.size();
        // The log would wait for that batch for ever. It is for the clients to send theirs again.
        sequence = 0;
      }
    }
    List<Consumer<Log.Outcome>> callbacks = waiting.getFirst();
    try {
      // One may add another.
      for (int i = 0; i < callbacks.size(); i++) {
        callbacks.get(i).accept(outcome);
      }
    } finally {
      waiting.removeFirst();
      doomedBatches = Math.max(0, doomedBatches - 1);
      settledBatches = Math.max(0, settledBatches - 1);
      unstored.release(weight);
    }
  }
}
