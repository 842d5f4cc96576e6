package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.client.Unstored;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.delivery.Post;
import dev.sluice.broker.mqtt.packet.Wire;
import dev.sluice.broker.mqtt.store.Inlet;
import dev.sluice.broker.mqtt.store.Journal;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.broker.mqtt.store.Saver;
import dev.sluice.broker.mqtt.store.Sender;
import dev.sluice.broker.topic.Messages;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import java.util.function.Consumer;

/**
 * A broker's MQTT server, without its sockets. Every stored message passes through {@link #apply}
 * once, in the log's order: as it is committed or, after a crash, as the log is read from the last
 * checkpoint. Clients are let in only when that reading is done.
 */
public final class Server {
  private final Context context;
  private final Journal journal;
  private final Inlet inlet;
  private final Saver saver;
  private final Retained retained;
  private final Post post;
  private final Timers timers;
  private final Sessions sessions;
  private final Lobby lobby;

  /** Makes a server with the sessions and retained values that were saved. */
  public Server(
      Context context, Log log, Catalog catalog, Unstored unstored, long maxSessionExpirySeconds) {
    this.context = context;

    journal = new Journal(context, log);
    Records records = new Records(log, journal);
    journal.advanceTo(records.checkpoint());
    inlet = new Inlet(context, log, catalog, unstored);
    saver = new Saver(context.loop(), log, journal, inlet);
    retained = new Retained(context, saver);
    post = new Post(context, journal, saver, retained);
    timers = new Timers(context.loop());
    Parts parts = new Parts(context, journal, inlet, saver, retained, post, timers);
    sessions = new Sessions(parts, maxSessionExpirySeconds);
    lobby = new Lobby(parts, sessions);
    if (records.exist()) {
      retained.recall(records, journal.head());
      sessions.recall(records);
      post.recall(records);
    }
    catchUp();
  }

  /**
   * Names who serves the filters that are not about this broker's own topics, before any client
   * comes.
   */
  public void setFeeds(Feeds feeds) {
    lobby.setFeeds(feeds);
  }

  /** Takes a client's connection. */
  public Wire.Listener accept(Wire wire, Doorstep doorstep) {
    return lobby.enter(wire, doorstep);
  }

  /** Publishes a message that came by no connection. Outcomes come in the order of the calls. */
  public void store(Message message, Consumer<Log.Outcome> done) {
    if (retained.hasRoomFor(message)) {
      inlet.add(message, Sender.NOBODY, done);
    } else {
      context.count(Counter.REFUSED_MQTT_MESSAGES);
      inlet.afterOutcomes(() -> done.accept(new Log.Outcome(Retained.NO_ROOM)));
    }
  }

  /** Runs a task once every message given so far has had its outcome, which may be at once. */
  public void afterOutcomes(Runnable task) {
    inlet.afterOutcomes(task);
  }

  /** Returns whether those who {@link #store} should wait for {@link #whenIdle}. */
  public boolean isBusy() {
    return inlet.isBusy();
  }

  /** Runs a task once the disk has caught up. Call it only while busy. */
  public void whenIdle(Runnable resume) {
    inlet.whenIdle(resume);
  }

  /** Returns the retained values, as they stand at the {@link #position}. */
  public Retained retained() {
    return retained;
  }

  /** Returns the position in the log before which every message has taken effect. */
  public long position() {
    return journal.position();
  }

  /** Runs a task once all that an earlier run stored has taken effect, which may be at once. */
  public void whenReady(Runnable task) {
    lobby.whenOpen(task);
  }

  /** Takes a commit of any stream. */
  public void onCommit(Log.Commit commit) {
    if (commit.origin().stream().equals(Messages.STREAM)) {
      journal.grow(commit.origin());
      if (lobby.hasOpened()) {
        apply(commit.batch(), journal.head());
      }
    }
  }

  /** Takes no more packets, and hands the log all that it has. Wills wait for the next start. */
  public void stop() {
    lobby.stop();
    timers.stop();
    inlet.flush();
    saver.checkpoint();
  }

  /** Closes every connection, once the log has answered all that {@link #stop} gave it. */
  public void close() {
    lobby.closeAll();
  }

  /** Adds its gauges to a report. */
  public void report(Status.Builder status) {
    status
        .putCounters("mqtt_connections", lobby.size())
        .putCounters("mqtt_sessions", sessions.size())
        .putCounters("mqtt_subscriptions", sessions.subscriptionCount())
        .putCounters("mqtt_retained", retained.size());
  }

  private void catchUp() {
    if (journal.position() < journal.head()) {
      journal.read(
          journal.position(),
          journal.head(),
          range -> {
            apply(range.batch(), range.to());
            catchUp();
          });
    } else {
      lobby.open();
    }
  }

  /** Takes the messages that end at a position. */
  private void apply(Batch batch, long end) {
    Messages rows = new Messages(batch);
    long first = end - rows.size();
    for (int row = 0; row < rows.size(); row++) {
      if (rows.word(row, Messages.RETAIN) != 0) {
        retained.apply(Message.at(rows, row), first + row);
      }
      long sender = Sender.at(rows, row);
      Session session = Sender.packetId(sender) == 0 ? null : sessions.find(Sender.session(sender));
      if (session != null) {
        session.receipts.onStored(Sender.packetId(sender), first + row);
      }
    }
    post.deliver(rows, first);
    journal.advanceTo(end);
    saver.onApplied(batch.weight());
  }
}
