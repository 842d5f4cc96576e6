package dev.sluice.broker.mqtt.store;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.UnsafeByteOperations;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.topic.MessageBuilder;
import dev.sluice.broker.topic.Messages;
import dev.sluice.proto.wire.MqttState;
import java.util.function.LongSupplier;

/**
 * An application message. Its arrays are shared, and never written to.
 *
 * @param properties those of version 5 that go on to subscribers unchanged, as on the wire
 * @param expiresNanos the time from which it is no longer delivered, or 0 for never
 */
@SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
public record Message(
    String topic, byte[] payload, int qos, boolean retain, byte[] properties, long expiresNanos) {
  /** No properties. */
  public static final byte[] NO_PROPERTIES = {};

  /** The attribute for {@link #expiresNanos}. */
  public static final String EXPIRY = Messages.attribute("expiry");

  private static final long SECOND_NANOS = SECONDS.toNanos(1);
  private static final int OVERHEAD_BYTES = 96;

  /** Returns what a packet publishes under a topic, but for its expiry. */
  public static Message of(Packet.Publish packet, String topic) {
    return new Message(
        topic, packet.payload(), packet.qos(), packet.retain(), packet.properties(), 0);
  }

  /** Returns a row of the log. */
  public static Message at(Messages rows, int row) {
    return new Message(
        rows.topic(row),
        rows.payload(row),
        (int) rows.word(row, Messages.QOS),
        rows.word(row, Messages.RETAIN) != 0,
        rows.get(row, Messages.PROPERTIES) instanceof byte[] bytes ? bytes : NO_PROPERTIES,
        rows.word(row, EXPIRY));
  }

  /** Returns what {@link #saved} gave. */
  public static Message of(MqttState.Content saved) {
    return new Message(
        saved.getTopic(),
        saved.getPayload().toByteArray(),
        saved.getQos(),
        saved.getRetain(),
        saved.getProperties().toByteArray(),
        saved.getExpires());
  }

  /** Returns it with the retain flag. */
  public Message retained() {
    return new Message(topic, payload, qos, true, properties, expiresNanos);
  }

  /** Returns the form in which it is kept outside the log. */
  public MqttState.Content saved() {
    return MqttState.Content.newBuilder()
        .setTopic(topic)
        .setPayload(UnsafeByteOperations.unsafeWrap(payload))
        .setQos(qos)
        .setRetain(retain)
        .setProperties(UnsafeByteOperations.unsafeWrap(properties))
        .setExpires(expiresNanos)
        .build();
  }

  /**
   * Returns it with a lifetime that starts now, unless that is {@link Packet#UNSET}. A lifetime of
   * 0 lasts a second, so that those who are connected get it.
   */
  public Message lasting(long seconds, LongSupplier wallNanos) {
    if (seconds == Packet.UNSET) {
      return this;
    }
    return expiring(wallNanos.getAsLong() + Math.max(1, seconds) * SECOND_NANOS);
  }

  /** Returns it with another {@link #expiresNanos}. */
  public Message expiring(long nanos) {
    return new Message(topic, payload, qos, retain, properties, nanos);
  }

  /** Returns it under another topic. */
  public Message under(String otherTopic) {
    return new Message(otherTopic, payload, qos, retain, properties, expiresNanos);
  }

  /** Returns it without the retain flag. */
  public Message unretained() {
    return new Message(topic, payload, qos, false, properties, expiresNanos);
  }

  /** Returns the seconds that it has left, rounded up, or {@link Packet#UNSET} if it never ends. */
  public long secondsLeft(LongSupplier wallNanos) {
    if (expiresNanos == 0) {
      return Packet.UNSET;
    }
    long leftNanos = Math.max(0, expiresNanos - wallNanos.getAsLong());
    return Math.min(Packet.NEVER, (leftNanos + SECOND_NANOS - 1) / SECOND_NANOS);
  }

  /** Returns whether its payload is over {@link Packet#LARGE_PAYLOAD_BYTES}. */
  public boolean isLarge() {
    return payload.length > Packet.LARGE_PAYLOAD_BYTES;
  }

  /** Estimates its bytes in memory. */
  public int weight() {
    return OVERHEAD_BYTES + topic.length() + payload.length + properties.length;
  }

  /** Adds it to a batch, where an attribute at its default costs nothing, and returns its row. */
  int addTo(MessageBuilder batch) {
    int row = batch.add(topic, payload);
    batch.column(Messages.QOS).setLong(row, qos);
    if (retain) {
      batch.column(Messages.RETAIN).set(row, true);
    }
    if (properties.length > 0) {
      batch.column(Messages.PROPERTIES).set(row, properties);
    }
    if (expiresNanos != 0) {
      batch.column(EXPIRY).setLong(row, expiresNanos);
    }
    return row;
  }
}
