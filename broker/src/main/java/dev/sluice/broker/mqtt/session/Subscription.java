package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.mqtt.delivery.Share;
import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.MqttState;

/**
 * One filter of a session, as its client wrote it.
 *
 * @param since the first position of the log that it applies to
 */
record Subscription(String text, Kind kind, Options options, long since) {
  private static final int OVERHEAD_BYTES = 384;
  private static final int LEVEL_BYTES = 192;

  /** Where its messages come from. */
  enum Kind {
    PLAIN,
    SHARED,
    FED
  }

  static Subscription of(String text, MqttState.Subscription saved) {
    return new Subscription(
        text,
        saved.getFed() ? Kind.FED : Share.isShared(text) ? Kind.SHARED : Kind.PLAIN,
        new Options(
            saved.getQos(), saved.getNoLocal(), saved.getRetainAsPublished(), saved.getId()),
        saved.getSince());
  }

  /** Returns the topics of one that is not fed. */
  TopicFilter filter() {
    return TopicFilter.of(Share.filterOf(text));
  }

  /** Estimates its bytes in memory, where each level is a node of a tree. */
  long weight() {
    return OVERHEAD_BYTES
        + 4L * text.length()
        + LEVEL_BYTES * text.chars().filter(c -> c == '/').count();
  }

  MqttState.Subscription saved() {
    return MqttState.Subscription.newBuilder()
        .setQos(options.qos())
        .setNoLocal(options.noLocal())
        .setRetainAsPublished(options.retainAsPublished())
        .setId(options.id())
        .setSince(since)
        .setFed(kind == Kind.FED)
        .build();
  }
}
