package dev.sluice.broker.mqtt.packet;

import com.google.protobuf.CodedOutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A control packet. What an older version lacks has version 5's default here. */
@SuppressWarnings("ArrayRecordComponent") // Passed along, never compared or changed.
public sealed interface Packet {
  /** The largest packet that a client may send, its header included. */
  int MAX_BYTES = 4 << 20;

  /** Every subscriber may hold a payload of this size. A larger one needs room in the broker. */
  int LARGE_PAYLOAD_BYTES = 16 << 10;

  /** The QoS 1 and 2 messages that a version 5 client may have unanswered. */
  int RECEIVE_MAXIMUM = 1024;

  /** The topic aliases that either end may set. */
  int TOPIC_ALIAS_MAXIMUM = 64;

  /** Packet identifiers run from 1 to this. */
  int MAX_ID = 0xFFFF;

  /** Stands for an interval that was not given. */
  long UNSET = -1;

  /** The session expiry interval that means never. */
  long NEVER = 0xFFFF_FFFFL;

  /** What a client sends. */
  sealed interface FromClient extends Packet {}

  /** What the server sends. */
  sealed interface ToClient extends Packet {}

  /** CONNECT. Before version 5, a session that is not clean expires {@link #NEVER}. */
  record Connect(
      Version version,
      String clientId,
      boolean cleanStart,
      int keepAliveSeconds,
      long sessionExpirySeconds,
      Terms terms,
      @Nullable Will will,
      @Nullable String user,
      byte @Nullable [] password,
      @Nullable String authenticationMethod)
      implements FromClient {}

  /** What a client is able to receive. */
  record Terms(int receiveMaximum, long maximumPacketBytes, int topicAliasMaximum) {}

  /** A message to publish for a client that has been gone for so long. */
  record Will(Publish message, long delaySeconds) {}

  /**
   * CONNACK. The text explains a refusal.
   *
   * @param sessionExpirySeconds {@link #UNSET} if the client has what it asked for
   */
  record ConnAck(
      Reason reason,
      boolean sessionPresent,
      @Nullable String assignedId,
      long sessionExpirySeconds,
      String text)
      implements ToClient {}

  /**
   * PUBLISH.
   *
   * @param topic empty if the alias stands for it
   * @param id 0 at QoS 0
   * @param properties those that go on to subscribers unchanged, as they were on the wire
   * @param expirySeconds or {@link #UNSET}
   * @param alias or 0
   */
  record Publish(
      String topic,
      byte[] payload,
      int qos,
      boolean retain,
      boolean duplicate,
      int id,
      byte[] properties,
      long expirySeconds,
      int alias,
      int[] subscriptionIds)
      implements FromClient, ToClient {
    /** No subscription identifiers. */
    public static final int[] NO_IDS = {};

    /** Returns the length of all its properties in version 5. */
    public int propertyBytes() {
      int bytes = properties.length + (expirySeconds == UNSET ? 0 : 5) + (alias == 0 ? 0 : 3);
      for (int subscription : subscriptionIds) {
        bytes += 1 + lengthOf(subscription);
      }
      return bytes;
    }

    /** Returns its remaining length: what follows the fixed header. */
    public int bodyBytes(Version version) {
      int bytes = 2 + utf8Bytes(topic) + (qos == 0 ? 0 : 2) + payload.length;
      return version == Version.V5 ? bytes + lengthOf(propertyBytes()) + propertyBytes() : bytes;
    }

    /** Returns its whole length in version 5. */
    public int bytes() {
      int body = bodyBytes(Version.V5);
      return 1 + lengthOf(body) + body;
    }

    @Override
    public int weight() {
      return 96 + topic.length() + payload.length + properties.length;
    }

    /** Returns the packet with an alias, and with this in the place of its topic. */
    public Publish aliased(int newAlias, String newTopic) {
      return new Publish(
          newTopic,
          payload,
          qos,
          retain,
          duplicate,
          id,
          properties,
          expirySeconds,
          newAlias,
          subscriptionIds);
    }
  }

  /** The answers in the exchange of a message at QoS 1 or 2. */
  enum Step {
    PUBACK,
    PUBREC,
    PUBREL,
    PUBCOMP
  }

  /** One step. Any failure that a client reports is an {@link Reason#UNSPECIFIED_ERROR}. */
  record Ack(Step step, int id, Reason reason) implements FromClient, ToClient {}

  /** SUBSCRIBE. */
  record Subscribe(int id, List<Request> requests) implements FromClient {
    @Override
    public int weight() {
      return requests.stream().mapToInt(request -> 128 + request.filter().length()).sum();
    }
  }

  /** One filter of a SUBSCRIBE. */
  record Request(String filter, Options options, SendRetained sendRetained) {}

  /** When a subscription starts with the retained values. */
  enum SendRetained {
    ALWAYS,
    IF_NEW,
    NEVER
  }

  /** SUBACK, with a reason for each filter. The text explains a refusal, or is empty. */
  record SubAck(int id, List<Reason> reasons, String text) implements ToClient {}

  /** UNSUBSCRIBE. */
  record Unsubscribe(int id, List<String> filters) implements FromClient {
    @Override
    public int weight() {
      return filters.stream().mapToInt(filter -> 64 + filter.length()).sum();
    }
  }

  /** UNSUBACK, with a reason for each filter. */
  record UnsubAck(int id, List<Reason> reasons) implements ToClient {}

  /** PINGREQ from a client, and PINGRESP to it. */
  record Ping() implements FromClient, ToClient {}

  /** A client's DISCONNECT. The interval may be {@link #UNSET}. */
  record Goodbye(boolean keepsWill, long sessionExpirySeconds) implements FromClient {}

  /** The server's DISCONNECT, which only version 5 has. */
  record Disconnect(Reason reason, String text) implements ToClient {}

  /**
   * Takes the place of a packet where the input ends: at a fault, or else because it was closed.
   */
  record End(@Nullable Violation fault) implements FromClient {}

  /** Returns the bytes that a variable byte integer takes. */
  static int lengthOf(int number) {
    // The two formats have the same seven bits a byte.
    return CodedOutputStream.computeUInt32SizeNoTag(number);
  }

  /** Returns the bytes that text takes, without its length. */
  static int utf8Bytes(String text) {
    int bytes = text.length();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      bytes += c < 0x80 ? 0 : c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
    }
    return bytes;
  }

  /** Estimates the memory that the packet holds, for bounding queues. */
  default int weight() {
    return 32;
  }
}
