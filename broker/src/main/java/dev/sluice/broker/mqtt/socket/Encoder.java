package dev.sluice.broker.mqtt.socket;

import static io.netty.handler.codec.mqtt.MqttProperties.*;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttMessageType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes packets in one client's version. Netty's encoder takes a buffer and a promise for each
 * packet, and builds its properties anew for each subscriber. This appends any number of packets to
 * one buffer, and copies a message's properties as they were stored.
 */
final class Encoder {
  private static final int MAX_TEXT_CHARS = 1000;
  private static final int MAX_HEADER_BYTES = 9;

  private Version version = Version.V3_1_1;
  private long maximumPacketBytes = Long.MAX_VALUE;
  private boolean explainsSubAcks;
  private boolean isStuck;

  /** Notes the client's version. Until that is known, a refusal is given as in 3.1.1. */
  void setVersion(@Nullable Version known) {
    version = known == null ? version : known;
  }

  /** Returns whether an answer was too large for the client, which would wait for it for ever. */
  boolean isStuck() {
    return isStuck;
  }

  void setTerms(Packet.Terms terms, boolean wantsExplanations) {
    maximumPacketBytes = terms.maximumPacketBytes();
    explainsSubAcks = wantsExplanations;
  }

  /**
   * Appends a packet, if the client's version has it. A message's payload is left to the caller.
   */
  void write(Packet.ToClient packet, ByteBuf out) {
    if (packet instanceof Packet.Ack ack) {
      writeAck(ack, out);
    } else if (packet instanceof Packet.Publish publish) {
      writePublish(publish, out);
    } else if (packet instanceof Packet.ConnAck ack) {
      writeConnAck(ack, out);
    } else if (packet instanceof Packet.SubAck ack) {
      writeReasons(
          MqttMessageType.SUBACK, ack.id(), ack.reasons(), explainsSubAcks ? ack.text() : "", out);
    } else if (packet instanceof Packet.UnsubAck ack) {
      List<Reason> reasons = version == Version.V5 ? ack.reasons() : List.of();
      writeReasons(MqttMessageType.UNSUBACK, ack.id(), reasons, "", out);
    } else if (packet instanceof Packet.Ping) {
      writeHeader(MqttMessageType.PINGRESP, 0, 0, out);
    } else if (packet instanceof Packet.Disconnect last && version == Version.V5) {
      ByteBuf body = Unpooled.buffer().writeByte(last.reason().code());
      writeProperties(explanation(last.text(), 1), body);
      writePacket(MqttMessageType.DISCONNECT, body, out);
    }
  }

  private void writeAck(Packet.Ack ack, ByteBuf out) {
    MqttMessageType type =
        switch (ack.step()) {
          case PUBACK -> MqttMessageType.PUBACK;
          case PUBREC -> MqttMessageType.PUBREC;
          case PUBREL -> MqttMessageType.PUBREL;
          case PUBCOMP -> MqttMessageType.PUBCOMP;
        };
    boolean hasReason = ack.reason() != Reason.SUCCESS && version == Version.V5;
    writeHeader(type, type == MqttMessageType.PUBREL ? 2 : 0, hasReason ? 3 : 2, out);
    out.writeShort(ack.id());
    if (hasReason) {
      out.writeByte(ack.reason().code());
    }
  }

  private void writePublish(Packet.Publish publish, ByteBuf out) {
    int flags = (publish.duplicate() ? 8 : 0) | publish.qos() << 1 | (publish.retain() ? 1 : 0);
    writeHeader(MqttMessageType.PUBLISH, flags, publish.bodyBytes(version), out);
    writeText(publish.topic(), out);
    if (publish.qos() > 0) {
      out.writeShort(publish.id());
    }
    if (version == Version.V5) {
      writeNumber(publish.propertyBytes(), out);
      if (publish.alias() != 0) {
        out.writeByte(TOPIC_ALIAS).writeShort(publish.alias());
      }
      for (int id : publish.subscriptionIds()) {
        writeNumber(id, out.writeByte(SUBSCRIPTION_IDENTIFIER));
      }
      out.writeBytes(publish.properties());
      if (publish.expirySeconds() != Packet.UNSET) {
        out.writeByte(PUBLICATION_EXPIRY_INTERVAL).writeInt((int) publish.expirySeconds());
      }
    }
  }

  private void writeConnAck(Packet.ConnAck ack, ByteBuf out) {
    boolean present = ack.sessionPresent() && version != Version.V3_1;
    ByteBuf body = Unpooled.buffer().writeBoolean(present);
    if (version == Version.V5) {
      body.writeByte(ack.reason().code());
      writeProperties(ack.reason().isError() ? explanation(ack.text(), 2) : welcome(ack), body);
    } else {
      switch (ack.reason()) {
        case SUCCESS -> body.writeByte(0);
        case UNSUPPORTED_PROTOCOL_VERSION -> body.writeByte(1);
        case CLIENT_IDENTIFIER_NOT_VALID -> body.writeByte(2);
        case SERVER_BUSY, QUOTA_EXCEEDED -> body.writeByte(3);
        case BAD_USER_NAME_OR_PASSWORD -> body.writeByte(4);
        case NOT_AUTHORIZED -> body.writeByte(5);
        default -> {
          // With no code that applies, those versions close without an answer.
          return;
        }
      }
    }
    writePacket(MqttMessageType.CONNACK, body, out);
  }

  private static ByteBuf welcome(Packet.ConnAck ack) {
    ByteBuf properties = Unpooled.buffer();
    if (ack.sessionExpirySeconds() != Packet.UNSET) {
      properties.writeByte(SESSION_EXPIRY_INTERVAL).writeInt((int) ack.sessionExpirySeconds());
    }
    properties.writeByte(TOPIC_ALIAS_MAXIMUM).writeShort(Packet.TOPIC_ALIAS_MAXIMUM);
    if (ack.assignedId() != null) {
      writeText(ack.assignedId(), properties.writeByte(ASSIGNED_CLIENT_IDENTIFIER));
    }
    properties.writeByte(MAXIMUM_PACKET_SIZE).writeInt(Packet.MAX_BYTES);
    return properties.writeByte(RECEIVE_MAXIMUM).writeShort(Packet.RECEIVE_MAXIMUM);
  }

  private void writeReasons(
      MqttMessageType type, int id, List<Reason> reasons, String text, ByteBuf out) {
    ByteBuf body = Unpooled.buffer().writeShort(id);
    if (version == Version.V5) {
      writeProperties(explanation(text, Short.BYTES + reasons.size()), body);
    }
    for (Reason reason : reasons) {
      boolean plain = reason.isError() && version != Version.V5;
      body.writeByte((plain ? Reason.UNSPECIFIED_ERROR : reason).code());
    }
    writePacket(type, body, out);
  }

  /** Returns a reason string, or nothing if that would make the packet too large for the client. */
  private ByteBuf explanation(String text, int otherBytes) {
    // It may quote the client, and must be a valid string whatever that sent.
    String shown =
        text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS)).replaceAll("\\p{C}", " ");
    ByteBuf properties = Unpooled.buffer();
    writeText(shown, properties.writeByte(REASON_STRING));
    long bytes = MAX_HEADER_BYTES + (long) otherBytes + properties.readableBytes();
    return text.isEmpty() || bytes > maximumPacketBytes ? Unpooled.EMPTY_BUFFER : properties;
  }

  private static void writeProperties(ByteBuf properties, ByteBuf out) {
    writeNumber(properties.readableBytes(), out);
    out.writeBytes(properties);
  }

  private void writePacket(MqttMessageType type, ByteBuf body, ByteBuf out) {
    if (1 + Packet.lengthOf(body.readableBytes()) + body.readableBytes() > maximumPacketBytes) {
      isStuck = true;
      return;
    }
    writeHeader(type, 0, body.readableBytes(), out);
    out.writeBytes(body);
  }

  private static void writeHeader(MqttMessageType type, int flags, int bodyBytes, ByteBuf out) {
    writeNumber(bodyBytes, out.writeByte(type.value() << 4 | flags));
  }

  private static void writeText(String text, ByteBuf out) {
    int bytes = Packet.utf8Bytes(text);
    ByteBufUtil.reserveAndWriteUtf8(out.writeShort(bytes), text, bytes);
  }

  private static void writeNumber(int number, ByteBuf out) {
    int rest = number;
    for (; rest > 0x7F; rest >>>= 7) {
      out.writeByte(rest | 0x80);
    }
    out.writeByte(rest);
  }
}
