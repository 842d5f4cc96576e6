package dev.sluice.broker.mqtt.store;

import dev.sluice.broker.mqtt.store.Retained.Value;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The topics whose retained values were deleted last, each as the empty message that did it. A
 * subscriber at another site that has missed part of the log learns from them which of its values
 * are gone. Past their room the oldest are forgotten.
 */
final class Deletions {
  private final Saver saver;
  private final Room room;
  private final ByTopic<Value> byTopic = new ByTopic<>();
  private final Set<String> oldestFirst = new LinkedHashSet<>();

  Deletions(Saver saver, Room room) {
    this.saver = saver;
    this.room = room;
  }

  /** Takes a deletion that is later than all so far. */
  void add(String topic, int qos, long position) {
    Message empty = new Message(topic, new byte[0], qos, true, Message.NO_PROPERTIES, 0);
    Value deletion = new Value(empty, position);
    saver.soon(Records.DELETED + topic, deletion::saved);
    recall(deletion);
  }

  /** The same, for one that is on disk already. */
  void recall(Value deletion) {
    room.take(Value.weigh(deletion) - Value.weigh(byTopic.put(deletion.topic(), deletion)));
    oldestFirst.add(deletion.topic());
    while (!room.fits(1) && !oldestFirst.isEmpty()) {
      forget(oldestFirst.iterator().next());
    }
  }

  void forget(String topic) {
    if (oldestFirst.remove(topic)) {
      room.take(-Value.weigh(byTopic.remove(topic)));
      saver.remove(Records.DELETED + topic);
    }
  }

  @Nullable Value next(TopicFilter filter, @Nullable String afterTopic, long since) {
    return byTopic.next(filter, afterTopic, deletion -> deletion.position() >= since);
  }
}
