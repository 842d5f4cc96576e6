package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.mqtt.store.Journal;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.broker.mqtt.store.Room;
import dev.sluice.broker.mqtt.store.Saver;
import dev.sluice.broker.topic.Messages;
import java.util.LinkedHashMap;
import java.util.Map;

/** What all subscribers share. It matches each stored message once, for all of them. */
public final class Post {
  final Context context;
  final Journal journal;
  final Saver saver;
  final Retained retained;
  final Room queues;
  final Room outboxes;
  final Interests interests = new Interests();
  final Map<Share, Group> groups = new LinkedHashMap<>();

  /** Messages sent since they were last counted. */
  private long sent;

  /** Makes one with no subscribers. */
  public Post(Context context, Journal journal, Saver saver, Retained retained) {
    this.context = context;
    this.journal = journal;
    this.saver = saver;
    this.retained = retained;
    this.queues = new Room(context.limits().cacheBytes());
    this.outboxes = new Room(context.limits().heldBytes());
  }

  /** Offers messages, the first of which is at a position, to all who want them. */
  public void deliver(Messages rows, long firstPosition) {
    interests.match(rows, firstPosition, Backlog::offer);
  }

  void onSent() {
    sent++;
  }

  /** Counts the messages sent, which is too dear to do for each. */
  void countSent() {
    if (sent > 0) {
      context.count(Counter.MQTT_MESSAGES_SENT, sent);
      sent = 0;
    }
  }

  /** Takes the saved progress of shared subscriptions, once their members have joined again. */
  public void recall(Records records) {
    records
        .progress(Records.GROUP, saver)
        .forEach(
            (text, saved) -> {
              Group group = groups.get(Share.of(text));
              if (group == null) {
                saver.remove(Records.GROUP + text);
              } else {
                group.recall(saved);
              }
            });
  }
}
