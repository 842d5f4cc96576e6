package dev.sluice.broker.mqtt.session;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.proto.wire.MqttState;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A session's will. Its message's lifetime starts only when it is published. */
record Will(Message content, long expirySeconds, long delaySeconds) {
  static Will of(Packet.Will will) {
    Packet.Publish packet = will.message();
    return new Will(
        Message.of(packet, packet.topic()), packet.expirySeconds(), will.delaySeconds());
  }

  static Will of(MqttState.Session.Will saved) {
    return new Will(
        Message.of(saved.getContent()), saved.getExpirySeconds(), saved.getDelaySeconds());
  }

  static long weigh(@Nullable Will will) {
    return will == null ? 0 : will.content.weight();
  }

  long delayNanos() {
    return SECONDS.toNanos(delaySeconds);
  }

  Message message(LongSupplier wallNanos) {
    return content.lasting(expirySeconds, wallNanos);
  }

  MqttState.Session.Will saved() {
    return MqttState.Session.Will.newBuilder()
        .setContent(content.saved())
        .setExpirySeconds(expirySeconds)
        .setDelaySeconds(delaySeconds)
        .build();
  }
}
