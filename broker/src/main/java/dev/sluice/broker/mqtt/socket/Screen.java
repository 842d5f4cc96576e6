package dev.sluice.broker.mqtt.socket;

import static dev.sluice.broker.mqtt.packet.Violation.malformed;
import static dev.sluice.broker.mqtt.packet.Violation.protocolError;
import static dev.sluice.broker.mqtt.socket.Fields.checkText;
import static dev.sluice.broker.mqtt.socket.Fields.field;
import static dev.sluice.broker.mqtt.socket.Fields.skipField;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.IN_ACK;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.IN_CONNECT;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.IN_DISCONNECT;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.IN_PUBLISH;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.IN_SUBSCRIBE;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.IN_UNSUBSCRIBE;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.IN_WILL;
import static dev.sluice.broker.mqtt.socket.PropertyScreen.has;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_METHOD;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Violation;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.mqtt.MqttMessageType;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks, in a packet's bytes, the rules that Netty's decoder lets pass and whose traces it wipes:
 * reserved bits, the lengths and reason codes of answers, and, through a {@link PropertyScreen},
 * properties. Netty checks the fixed header's flags, identifiers and UTF-8.
 */
final class Screen {
  /**
   * The most that a message's properties, or any packet but PUBLISH, may take. Decoded, they take
   * up to fifty times as much.
   */
  static final int MAX_PARSED_BYTES = 256 << 10;

  private static final Set<Integer> RECEIPT_REASONS =
      Set.of(0x00, 0x10, 0x80, 0x83, 0x87, 0x90, 0x91, 0x97, 0x99);
  private static final Set<Integer> RELEASE_REASONS = Set.of(0x00, 0x92);

  private final PropertyScreen properties = PropertyScreen.ofClient();
  private @Nullable Version version;

  /** Returns the version that the client's CONNECT named, if it has come that far. */
  @Nullable Version version() {
    return version;
  }

  /** Returns the forwarded properties of the last packet's message or will. */
  byte[] forwarded() {
    return properties.forwarded();
  }

  /** Checks a packet's first byte, so that a stranger to MQTT is not waited for. */
  MqttMessageType checkType(int firstByte) {
    if (firstByte >> 4 == 0) {
      throw malformed("packet type 0 is reserved");
    }
    MqttMessageType type = MqttMessageType.valueOf(firstByte >> 4);
    if ((type == MqttMessageType.CONNECT) != (version == null)) {
      throw protocolError("CONNECT comes first, and only once");
    }
    return type;
  }

  /** Checks what follows a packet's fixed header, reading on through the buffer. */
  void check(MqttMessageType type, int flags, ByteBuf body) {
    properties.clear();
    try {
      switch (type) {
        case CONNECT -> checkConnect(body);
        case PUBLISH -> checkPublish(flags, body);
        case PUBACK, PUBREC -> checkAck(body, RECEIPT_REASONS);
        case PUBREL, PUBCOMP -> checkAck(body, RELEASE_REASONS);
        case SUBSCRIBE -> checkSubscribe(body);
        case UNSUBSCRIBE -> checkFilters(body, IN_UNSUBSCRIBE);
        case PINGREQ -> checkEnd(body);
        case DISCONNECT -> checkDisconnect(body);
        default -> throw protocolError("this server takes no " + type);
      }
    } catch (IndexOutOfBoundsException e) {
      throw malformed(type + " ends in the middle of a field");
    }
  }

  private void checkConnect(ByteBuf in) {
    version = versionOf(field(in).toString(UTF_8), in.readUnsignedByte());
    int flags = in.readUnsignedByte();
    boolean hasWill = (flags & 0x04) != 0;
    if ((flags & 0x01) != 0) {
      throw malformed("the reserved flag of CONNECT is set");
    } else if (hasWill ? (flags & 0x18) == 0x18 : (flags & 0x38) != 0) {
      throw malformed("CONNECT has a will QoS of 3, or a will's flags without a will");
    } else if ((flags & 0xC0) == 0x40 && version != Version.V5) {
      throw malformed("CONNECT has a password without a user name");
    }
    in.skipBytes(Short.BYTES);
    long found = checkProperties(in, IN_CONNECT);
    if (has(found, AUTHENTICATION_DATA) && !has(found, AUTHENTICATION_METHOD)) {
      throw protocolError("CONNECT has authentication data without a method");
    }
    checkText(in);
    if (hasWill) {
      checkProperties(in, IN_WILL);
      skipField(checkText(in));
    }
    if ((flags & 0x80) != 0) {
      checkText(in);
    }
    if ((flags & 0x40) != 0) {
      skipField(in);
    }
    checkEnd(in);
  }

  private static Version versionOf(String name, int level) {
    if (name.equals("MQTT") && (level == 4 || level == 5)) {
      return level == 4 ? Version.V3_1_1 : Version.V5;
    } else if (name.equals("MQIsdp") && level == 3) {
      return Version.V3_1;
    }
    throw name.equals("MQTT") || name.equals("MQIsdp")
        ? new Violation(
            Reason.UNSUPPORTED_PROTOCOL_VERSION, "protocol level " + level + " is unknown")
        : malformed("the protocol's name is not MQTT");
  }

  private void checkPublish(int flags, ByteBuf in) {
    if ((flags & 0x0E) == 0x08) {
      throw malformed("a message at QoS 0 is marked as a duplicate");
    }
    checkText(in);
    if ((flags & 0x06) != 0) {
      checkId(in);
    }
    if (has(checkProperties(in, IN_PUBLISH), SUBSCRIPTION_IDENTIFIER)) {
      throw protocolError("a client's PUBLISH has a subscription identifier");
    }
  }

  private void checkAck(ByteBuf in, Set<Integer> reasons) {
    checkId(in);
    if (version == Version.V5 && in.isReadable()) {
      if (!reasons.contains((int) in.readUnsignedByte())) {
        throw protocolError("an acknowledgement has a reason code that is not among its own");
      } else if (in.isReadable()) {
        checkProperties(in, IN_ACK);
      }
    }
    checkEnd(in);
  }

  private void checkSubscribe(ByteBuf in) {
    checkFilters(in, IN_SUBSCRIBE);
    while (in.isReadable()) {
      skipField(in);
      int options = in.readUnsignedByte();
      if ((options & (version == Version.V5 ? 0xC0 : 0xFC)) != 0) {
        throw malformed("a subscription's reserved bits are set");
      } else if ((options & 0x03) == 0x03 || (options & 0x30) == 0x30) {
        throw protocolError("a subscription's QoS or retain handling is 3");
      }
    }
  }

  private void checkFilters(ByteBuf in, long allowed) {
    checkId(in);
    checkProperties(in, allowed);
    if (!in.isReadable()) {
      throw protocolError("the packet has no topic filter");
    }
  }

  private void checkDisconnect(ByteBuf in) {
    if (version == Version.V5 && in.isReadable()) {
      int reason = in.readUnsignedByte();
      if (reason != 0x00 && reason != 0x04 && (reason < 0x80 || reason > 0xA2)) {
        throw protocolError("DISCONNECT has a reason code that is not among its own");
      } else if (in.isReadable()) {
        checkProperties(in, IN_DISCONNECT);
      }
    }
    checkEnd(in);
  }

  /** Returns the set of the properties found. */
  private long checkProperties(ByteBuf packet, long allowed) {
    return version == Version.V5 ? properties.check(packet, allowed) : 0;
  }

  private static void checkId(ByteBuf in) {
    if (in.readShort() == 0) {
      throw protocolError("a packet identifier is 0");
    }
  }

  private static void checkEnd(ByteBuf in) {
    if (in.isReadable()) {
      throw malformed("bytes follow the packet's last field");
    }
  }
}
