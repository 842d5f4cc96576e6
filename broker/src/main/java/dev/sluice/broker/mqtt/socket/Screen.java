package dev.sluice.broker.mqtt.socket;

import static dev.sluice.broker.mqtt.packet.Violation.malformed;
import static dev.sluice.broker.mqtt.packet.Violation.protocolError;
import static io.netty.handler.codec.mqtt.MqttProperties.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Text;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Violation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.mqtt.MqttMessageType;
import java.io.ByteArrayOutputStream;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks, in a packet's bytes, the rules that Netty's decoder lets pass and whose traces it wipes:
 * reserved bits, the lengths and reason codes of answers, and properties that are repeated, out of
 * place or out of range. Netty checks the fixed header's flags, identifiers and UTF-8.
 *
 * <p>On the way it lifts out the properties that go on to subscribers, so that they keep their
 * order and are never encoded again.
 */
final class Screen {
  /**
   * The most that a message's properties, or any packet but PUBLISH, may take. Decoded, they take
   * up to fifty times as much.
   */
  static final int MAX_PARSED_BYTES = 256 << 10;

  private static final byte[] NONE = {};

  // Sets of properties, with a bit for each identifier.
  private static final long FORWARDED =
      setOf(
          PAYLOAD_FORMAT_INDICATOR, CONTENT_TYPE, RESPONSE_TOPIC, CORRELATION_DATA, USER_PROPERTY);
  private static final long IN_CONNECT =
      setOf(
          SESSION_EXPIRY_INTERVAL,
          RECEIVE_MAXIMUM,
          MAXIMUM_PACKET_SIZE,
          TOPIC_ALIAS_MAXIMUM,
          REQUEST_RESPONSE_INFORMATION,
          REQUEST_PROBLEM_INFORMATION,
          AUTHENTICATION_METHOD,
          AUTHENTICATION_DATA,
          USER_PROPERTY);
  private static final long IN_WILL =
      FORWARDED | setOf(PUBLICATION_EXPIRY_INTERVAL, WILL_DELAY_INTERVAL);
  private static final long IN_PUBLISH =
      FORWARDED | setOf(PUBLICATION_EXPIRY_INTERVAL, TOPIC_ALIAS, SUBSCRIPTION_IDENTIFIER);
  private static final long IN_ACK = setOf(REASON_STRING, USER_PROPERTY);
  private static final long IN_SUBSCRIBE = setOf(SUBSCRIPTION_IDENTIFIER, USER_PROPERTY);
  private static final long IN_UNSUBSCRIBE = setOf(USER_PROPERTY);
  private static final long IN_DISCONNECT =
      IN_ACK | setOf(SESSION_EXPIRY_INTERVAL, SERVER_REFERENCE);

  private static final Set<Integer> RECEIPT_REASONS =
      Set.of(0x00, 0x10, 0x80, 0x83, 0x87, 0x90, 0x91, 0x97, 0x99);
  private static final Set<Integer> RELEASE_REASONS = Set.of(0x00, 0x92);

  private @Nullable Version version;
  private byte[] forwarded = NONE;
  private long repeatable = setOf(USER_PROPERTY);

  /**
   * Returns one for the messages of a server of version 5, which may name several subscriptions.
   */
  static Screen ofServer() {
    Screen screen = new Screen();
    screen.version = Version.V5;
    screen.repeatable |= setOf(SUBSCRIPTION_IDENTIFIER);
    return screen;
  }

  /** Returns the version that the client's CONNECT named, if it has come that far. */
  @Nullable Version version() {
    return version;
  }

  /** Returns the forwarded properties of the last packet's message or will. */
  byte[] forwarded() {
    return forwarded;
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
    forwarded = NONE;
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

  /** Checks what follows the fixed header of a server's PUBLISH, and returns what is forwarded. */
  byte[] checkServersPublish(int flags, ByteBuf body) {
    skipField(body).skipBytes((flags & 0x06) == 0 ? 0 : Short.BYTES);
    checkProperties(body, IN_PUBLISH);
    return forwarded;
  }

  /** Returns whether a buffer holds nothing but well-formed properties that are forwarded. */
  boolean areForwarded(ByteBuf properties) {
    try {
      checkEach(properties, FORWARDED);
      return true;
    } catch (Violation | IndexOutOfBoundsException e) {
      return false;
    }
  }

  /** Reads a variable byte integer, or returns -1 if the buffer ends first. */
  static int readNumber(ByteBuf in) {
    int number = 0;
    for (int shift = 0; shift < 28; shift += 7) {
      if (!in.isReadable()) {
        return -1;
      }
      int digit = in.readByte();
      number |= (digit & 0x7F) << shift;
      if (digit == 0 && shift > 0) {
        throw malformed("a variable byte integer is longer than it needs to be");
      } else if (digit >= 0) {
        return number;
      }
    }
    throw malformed("a variable byte integer has more than four bytes");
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
    int length = version == Version.V5 ? readWholeNumber(packet) : 0;
    if (length == 0) {
      forwarded = NONE;
      return 0;
    }
    ByteBuf properties = packet.readSlice(length);
    if (length > MAX_PARSED_BYTES) {
      throw new Violation(
          Reason.PACKET_TOO_LARGE, "properties take at most " + MAX_PARSED_BYTES + " bytes");
    }
    return checkEach(properties, allowed);
  }

  private long checkEach(ByteBuf in, long allowed) {
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    long found = 0;
    while (in.isReadable()) {
      int start = in.readerIndex();
      int property = in.readUnsignedByte();
      if (!has(allowed, property)) {
        throw malformed("property " + property + " does not belong in this packet");
      } else if (has(found, property) && !has(repeatable, property)) {
        throw protocolError("property " + property + " is repeated");
      }
      found |= 1L << property;
      checkValue(property, in);
      if (has(FORWARDED, property)) {
        kept.writeBytes(ByteBufUtil.getBytes(in, start, in.readerIndex() - start));
      }
    }
    forwarded = kept.toByteArray();
    return found;
  }

  private static void checkValue(int property, ByteBuf in) {
    boolean valid = true;
    switch (property) {
      case PAYLOAD_FORMAT_INDICATOR, REQUEST_PROBLEM_INFORMATION, REQUEST_RESPONSE_INFORMATION ->
          valid = in.readUnsignedByte() <= 1;
      case RECEIVE_MAXIMUM -> valid = in.readShort() != 0;
      case MAXIMUM_PACKET_SIZE -> valid = in.readInt() != 0;
      case SUBSCRIPTION_IDENTIFIER -> valid = readWholeNumber(in) != 0;
      case RESPONSE_TOPIC -> {
        String topic = field(in.duplicate()).toString(UTF_8);
        checkText(in);
        valid = !topic.isEmpty() && !topic.contains("+") && !topic.contains("#");
      }
      case TOPIC_ALIAS -> {
        int alias = in.readUnsignedShort();
        if (alias == 0 || alias > Packet.TOPIC_ALIAS_MAXIMUM) {
          throw new Violation(
              Reason.TOPIC_ALIAS_INVALID, "aliases run from 1 to " + Packet.TOPIC_ALIAS_MAXIMUM);
        }
      }
      case TOPIC_ALIAS_MAXIMUM -> in.skipBytes(Short.BYTES);
      case PUBLICATION_EXPIRY_INTERVAL, SESSION_EXPIRY_INTERVAL, WILL_DELAY_INTERVAL ->
          in.skipBytes(Integer.BYTES);
      case CORRELATION_DATA, AUTHENTICATION_DATA -> skipField(in);
      case USER_PROPERTY -> checkText(checkText(in));
      default -> checkText(in);
    }
    if (!valid) {
      throw protocolError("property " + property + " has a value that is not allowed");
    }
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

  private static int readWholeNumber(ByteBuf in) {
    int number = readNumber(in);
    if (number < 0) {
      throw malformed("the packet ends in the middle of a number");
    }
    return number;
  }

  private static ByteBuf field(ByteBuf in) {
    return in.readSlice(in.readUnsignedShort());
  }

  private static ByteBuf checkText(ByteBuf in) {
    int length = in.readUnsignedShort();
    int start = in.readerIndex();
    in.skipBytes(length);
    if (in.forEachByte(start, length, b -> b >= ' ' && b <= '~') < 0) {
      return in;
    } else if (!ByteBufUtil.isText(in, start, length, UTF_8)) {
      throw malformed("a string is not in UTF-8");
    } else if (!Text.isFit(in.toString(start, length, UTF_8))) {
      throw malformed(Text.FAULT);
    }
    return in;
  }

  private static ByteBuf skipField(ByteBuf in) {
    return in.skipBytes(in.readUnsignedShort());
  }

  private static boolean has(long set, int property) {
    return property < Long.SIZE && (set >>> property & 1) != 0;
  }

  private static long setOf(int... properties) {
    return IntStream.of(properties).mapToLong(property -> 1L << property).sum();
  }
}
