package dev.sluice.broker.mqtt.socket;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Violation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPublishMessage;

/** Reads messages that come from other brokers, by the rules that clients' are held to. */
public final class FromServer {
  private FromServer() {}

  /**
   * Reads a packet's remaining length, or returns -1 if the buffer ends first. Unlike a client's,
   * it may be padded.
   *
   * @throws Violation if it has more than four bytes
   */
  public static int readLength(ByteBuf in) {
    return Fields.readPaddedNumber(in);
  }

  /**
   * Returns the properties to keep of a version 5 PUBLISH, given what follows its fixed header. If
   * one is not allowed, it keeps none: to hang up would bring the same message back for ever.
   */
  public static byte[] forwarded(int firstByte, ByteBuf body) {
    try {
      Fields.skipField(body).skipBytes((firstByte & 0x06) == 0 ? 0 : Short.BYTES);
      PropertyScreen screen = PropertyScreen.ofServer();
      screen.check(body, PropertyScreen.IN_PUBLISH);
      return screen.forwarded();
    } catch (Violation fault) {
      return new byte[0];
    }
  }

  /** Returns a packet that holds none of Netty's buffers. */
  public static Packet.Publish publish(MqttPublishMessage message, byte[] forwarded) {
    return Translation.publish(message, forwarded);
  }

  /** Returns a property that is a number, or another if there is no such property. */
  public static long number(MqttProperties properties, int id, long otherwise) {
    return Translation.number(properties, id, otherwise);
  }

  /** Returns whether some bytes are properties that a subscriber may be sent. */
  public static boolean mayBeForwarded(byte[] properties) {
    return properties.length == 0
        || PropertyScreen.ofServer().areForwarded(Unpooled.wrappedBuffer(properties));
  }
}
