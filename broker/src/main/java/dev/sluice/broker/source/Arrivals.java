package dev.sluice.broker.source;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Text;
import dev.sluice.broker.mqtt.session.Server;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Stores an upstream's messages, apart from retained values that this broker has already. */
final class Arrivals {
  /** What a message's retain flag tells. */
  enum Flag {
    /** It is an old value, sent because of a SUBSCRIBE. */
    OLD_VALUE,
    /** It is new, and the flag is as it was published. */
    AS_PUBLISHED,
    /** It is new, and the server has cleared the flag. */
    CLEARED
  }

  private final Upstream upstream;
  private final Context context;
  private final Server mqtt;

  /** The latest retained message of each topic that has one on its way to the disk. */
  private final Map<String, Message> unstored = new HashMap<>();

  private long stored;

  Arrivals(Upstream upstream, Context context, Server mqtt) {
    this.upstream = upstream;
    this.context = context;
    this.mqtt = mqtt;
  }

  long stored() {
    return stored;
  }

  /** Takes a message. Outcomes come in the order of the calls, those of {@link #skip} included. */
  void add(Packet.Publish packet, Flag flag, Consumer<Log.Outcome> done) {
    Optional<String> fault =
        Text.isFit(packet.topic())
            ? TopicFilter.topicFault(packet.topic())
            : Optional.of(Text.FAULT);
    if (fault.isPresent()) {
      skip(packet.topic(), fault.get(), done);
      return;
    }
    Message message =
        Message.of(packet, packet.topic()).lasting(packet.expirySeconds(), context::wallNanos);
    if (flag == Flag.OLD_VALUE && Arrays.equals(held(message.topic()), message.payload())) {
      afterEarlier(() -> done.accept(Log.Outcome.STORED));
      return;
    }
    // Devices retain all of a topic's messages or none. To keep the old value would be to go stale.
    Message meant =
        flag == Flag.CLEARED && held(message.topic()).length > 0 ? message.retained() : message;
    store(mqtt.retained().fitted(meant), done);
  }

  /** Passes over a message that can never be stored, and says so. */
  void skip(String topic, String reason, Consumer<Log.Outcome> done) {
    context.count(Counter.MQTT_SOURCE_MESSAGES_SKIPPED);
    String news = "A message on '%s' from the MQTT source %s was skipped: %s";
    context.report(
        new Event(
            Event.Kind.SOURCE_SKIPPED,
            upstream.toString(),
            news.formatted(topic, upstream, reason)));
    afterEarlier(() -> done.accept(Log.Outcome.STORED));
  }

  /** Runs a task once every message so far has had its outcome. */
  void afterEarlier(Runnable task) {
    mqtt.afterOutcomes(task);
  }

  /** Returns whether the disk is behind. If so, it runs the task once that has caught up. */
  boolean mustWait(Runnable resume) {
    boolean busy = mqtt.isBusy();
    if (busy) {
      mqtt.whenIdle(resume);
    }
    return busy;
  }

  private void store(Message message, Consumer<Log.Outcome> done) {
    if (message.retain()) {
      unstored.put(message.topic(), message);
    }
    mqtt.store(
        message,
        outcome -> {
          unstored.remove(message.topic(), message);
          stored += outcome.refusal() == null ? 1 : 0;
          done.accept(outcome);
        });
  }

  /** Returns a topic's retained payload, which is empty if it has none. */
  private byte[] held(String topic) {
    Message latest = unstored.get(topic);
    if (latest != null) {
      return latest.payload();
    }
    Retained.Value value = mqtt.retained().next(TopicFilter.of(topic), null);
    return value == null ? new byte[0] : value.message().payload();
  }
}
