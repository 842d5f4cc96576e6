package dev.sluice.broker.mqtt.socket;

import static io.netty.handler.codec.mqtt.MqttProperties.*;

import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Violation;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.mqtt.*;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns what Netty has decoded, and the {@link Screen} has passed, into packets. */
final class Translation {
  private Translation() {}

  /**
   * Returns the packet, which holds none of Netty's buffers.
   *
   * @param forwarded the properties that go on with its message or its will
   * @throws Violation if Netty could not decode it
   */
  static Packet.FromClient of(MqttMessage message, Version version, byte[] forwarded) {
    Throwable failure = message.decoderResult().cause();
    if (failure != null) {
      throw new Violation(
          failure instanceof MqttIdentifierRejectedException
              ? Reason.CLIENT_IDENTIFIER_NOT_VALID
              : Reason.MALFORMED_PACKET,
          String.valueOf(failure.getMessage()));
    }
    return switch (message.fixedHeader().messageType()) {
      case CONNECT -> connect((MqttConnectMessage) message, version, forwarded);
      case PUBLISH -> publish((MqttPublishMessage) message, forwarded);
      case PUBACK -> ack(Packet.Step.PUBACK, message);
      case PUBREC -> ack(Packet.Step.PUBREC, message);
      case PUBREL -> ack(Packet.Step.PUBREL, message);
      case PUBCOMP -> ack(Packet.Step.PUBCOMP, message);
      case SUBSCRIBE -> subscribe((MqttSubscribeMessage) message);
      case UNSUBSCRIBE -> unsubscribe((MqttUnsubscribeMessage) message);
      case PINGREQ -> new Packet.Ping();
      case DISCONNECT -> goodbye(message);
      default -> throw new IllegalArgumentException("the screen passed " + message);
    };
  }

  /** Returns whether a client wants refusals explained, as it does unless it says otherwise. */
  static boolean wantsExplanations(MqttConnectMessage connect) {
    return number(connect.variableHeader().properties(), REQUEST_PROBLEM_INFORMATION, 1) == 1;
  }

  private static Packet.Connect connect(
      MqttConnectMessage message, Version version, byte[] forwarded) {
    MqttConnectVariableHeader header = message.variableHeader();
    MqttProperties properties = header.properties();
    boolean lasts = version != Version.V5 && !header.isCleanSession();
    MqttProperty<?> method = properties.getProperty(AUTHENTICATION_METHOD);
    return new Packet.Connect(
        version,
        message.payload().clientIdentifier(),
        header.isCleanSession(),
        header.keepAliveTimeSeconds(),
        number(properties, SESSION_EXPIRY_INTERVAL, lasts ? Packet.NEVER : 0),
        new Packet.Terms(
            (int) number(properties, RECEIVE_MAXIMUM, Packet.MAX_ID),
            number(properties, MAXIMUM_PACKET_SIZE, Long.MAX_VALUE),
            (int) number(properties, TOPIC_ALIAS_MAXIMUM, 0)),
        will(header, message.payload(), forwarded),
        message.payload().userName(),
        message.payload().passwordInBytes(),
        method == null ? null : method.value().toString());
  }

  private static Packet.@Nullable Will will(
      MqttConnectVariableHeader header, MqttConnectPayload payload, byte[] forwarded) {
    if (!header.isWillFlag()) {
      return null;
    } else if (payload.willTopic() == null) {
      // Netty skips one that has more bytes than a signed short can count.
      throw new Violation(Reason.TOPIC_NAME_INVALID, "the will's topic is too long");
    }
    return new Packet.Will(
        new Packet.Publish(
            payload.willTopic(),
            payload.willMessageInBytes(),
            header.willQos(),
            header.isWillRetain(),
            false,
            0,
            forwarded,
            number(payload.willProperties(), PUBLICATION_EXPIRY_INTERVAL, Packet.UNSET),
            0,
            Packet.Publish.NO_IDS),
        number(payload.willProperties(), WILL_DELAY_INTERVAL, 0));
  }

  static Packet.Publish publish(MqttPublishMessage message, byte[] forwarded) {
    MqttFixedHeader flags = message.fixedHeader();
    MqttPublishVariableHeader header = message.variableHeader();
    return new Packet.Publish(
        header.topicName(),
        ByteBufUtil.getBytes(message.payload()),
        flags.qosLevel().value(),
        flags.isRetain(),
        flags.isDup(),
        Math.max(0, header.packetId()),
        forwarded,
        number(header.properties(), PUBLICATION_EXPIRY_INTERVAL, Packet.UNSET),
        (int) number(header.properties(), TOPIC_ALIAS, 0),
        Packet.Publish.NO_IDS);
  }

  private static Packet.Ack ack(Packet.Step step, MqttMessage message) {
    MqttMessageIdVariableHeader header = (MqttMessageIdVariableHeader) message.variableHeader();
    // Failures are the codes from 0x80 on.
    boolean failed =
        header instanceof MqttPubReplyMessageVariableHeader reply && reply.reasonCode() < 0;
    return new Packet.Ack(
        step, header.messageId(), failed ? Reason.UNSPECIFIED_ERROR : Reason.SUCCESS);
  }

  private static Packet.Subscribe subscribe(MqttSubscribeMessage message) {
    MqttMessageIdAndPropertiesVariableHeader header = message.idAndPropertiesVariableHeader();
    int id = (int) number(header.properties(), SUBSCRIPTION_IDENTIFIER, 0);
    List<Packet.Request> requests =
        message.payload().topicSubscriptions().stream().map(each -> request(each, id)).toList();
    return new Packet.Subscribe(header.messageId(), requests);
  }

  private static Packet.Request request(MqttTopicSubscription subscription, int id) {
    MqttSubscriptionOption option = subscription.option();
    return new Packet.Request(
        subscription.topicFilter(),
        new Options(option.qos().value(), option.isNoLocal(), option.isRetainAsPublished(), id),
        switch (option.retainHandling()) {
          case SEND_AT_SUBSCRIBE -> Packet.SendRetained.ALWAYS;
          case SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS -> Packet.SendRetained.IF_NEW;
          case DONT_SEND_AT_SUBSCRIBE -> Packet.SendRetained.NEVER;
        });
  }

  private static Packet.Unsubscribe unsubscribe(MqttUnsubscribeMessage message) {
    return new Packet.Unsubscribe(message.variableHeader().messageId(), message.payload().topics());
  }

  private static Packet.Goodbye goodbye(MqttMessage message) {
    return message.variableHeader() instanceof MqttReasonCodeAndPropertiesVariableHeader header
        ? new Packet.Goodbye(
            header.reasonCode() != 0,
            number(header.properties(), SESSION_EXPIRY_INTERVAL, Packet.UNSET))
        : new Packet.Goodbye(false, Packet.UNSET);
  }

  static long number(MqttProperties properties, int id, long otherwise) {
    return properties.getProperty(id) instanceof IntegerProperty found
        ? Integer.toUnsignedLong(found.value())
        : otherwise;
  }
}
