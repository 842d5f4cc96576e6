package dev.sluice.broker.reach;

import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.readings.Batch;
import java.util.Optional;

/** A {@code $sql/} subscription: each row is a message that holds one JSON object. */
final class SqlFeed extends QueryFeed {
  /** Rows come exactly once, so it is the subscription that limits their QoS. */
  private static final int QOS = 2;

  private final String topic;
  private final JsonRows json;

  SqlFeed(OpenFeeds all, Request request, Sink sink, String topic, JsonRows json) {
    super(all, request, sink);
    this.topic = topic;
    this.json = json;
  }

  @Override
  Optional<Message> messageOf(Batch rows, int row) {
    return Optional.of(
        new Message(topic, json.of(rows, row), QOS, false, Message.NO_PROPERTIES, 0));
  }
}
