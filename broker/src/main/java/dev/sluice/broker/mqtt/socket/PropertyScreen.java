package dev.sluice.broker.mqtt.socket;

import static dev.sluice.broker.mqtt.packet.Violation.malformed;
import static dev.sluice.broker.mqtt.packet.Violation.protocolError;
import static dev.sluice.broker.mqtt.socket.Fields.checkText;
import static dev.sluice.broker.mqtt.socket.Fields.field;
import static dev.sluice.broker.mqtt.socket.Fields.readWholeNumber;
import static dev.sluice.broker.mqtt.socket.Fields.skipField;
import static io.netty.handler.codec.mqtt.MqttProperties.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Violation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayOutputStream;
import java.util.stream.IntStream;

/**
 * Checks version 5 properties for any that is repeated, out of place or out of range.
 *
 * <p>On the way it lifts out those that go on to subscribers, so that they keep their order and are
 * never encoded again.
 */
final class PropertyScreen {
  private static final byte[] NONE = {};

  // Sets of properties, with a bit for each identifier.
  private static final long FORWARDED =
      setOf(
          PAYLOAD_FORMAT_INDICATOR, CONTENT_TYPE, RESPONSE_TOPIC, CORRELATION_DATA, USER_PROPERTY);
  static final long IN_CONNECT =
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
  static final long IN_WILL = FORWARDED | setOf(PUBLICATION_EXPIRY_INTERVAL, WILL_DELAY_INTERVAL);
  static final long IN_PUBLISH =
      FORWARDED | setOf(PUBLICATION_EXPIRY_INTERVAL, TOPIC_ALIAS, SUBSCRIPTION_IDENTIFIER);
  static final long IN_ACK = setOf(REASON_STRING, USER_PROPERTY);
  static final long IN_SUBSCRIBE = setOf(SUBSCRIPTION_IDENTIFIER, USER_PROPERTY);
  static final long IN_UNSUBSCRIBE = setOf(USER_PROPERTY);
  static final long IN_DISCONNECT = IN_ACK | setOf(SESSION_EXPIRY_INTERVAL, SERVER_REFERENCE);

  private final long repeatable;
  private byte[] forwarded = NONE;

  private PropertyScreen(long repeatable) {
    this.repeatable = repeatable;
  }

  static PropertyScreen ofClient() {
    return new PropertyScreen(setOf(USER_PROPERTY));
  }

  /** Returns one for the messages of a server, which may name several subscriptions. */
  static PropertyScreen ofServer() {
    return new PropertyScreen(setOf(USER_PROPERTY, SUBSCRIPTION_IDENTIFIER));
  }

  /** Returns the forwarded ones among the properties that were checked last. */
  byte[] forwarded() {
    return forwarded;
  }

  void clear() {
    forwarded = NONE;
  }

  /** Reads a length and so many bytes of properties, and returns the set of those found. */
  long check(ByteBuf packet, long allowed) {
    int length = readWholeNumber(packet);
    if (length == 0) {
      clear();
      return 0;
    }
    ByteBuf properties = packet.readSlice(length);
    if (length > Screen.MAX_PARSED_BYTES) {
      throw new Violation(
          Reason.PACKET_TOO_LARGE, "properties take at most " + Screen.MAX_PARSED_BYTES + " bytes");
    }
    return checkEach(properties, allowed);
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

  static boolean has(long set, int property) {
    return property < Long.SIZE && (set >>> property & 1) != 0;
  }

  private static long setOf(int... properties) {
    return IntStream.of(properties).mapToLong(property -> 1L << property).sum();
  }
}
