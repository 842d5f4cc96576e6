package dev.sluice.broker.mqtt.socket;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Violation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttPublishMessage;

/** Reads messages that come from other brokers, by the rules that clients' are held to. */
public final class FromServer {
  private FromServer() {}

  /**
   * Returns the properties to keep of a version 5 PUBLISH, given what follows its fixed header. If
   * one is not allowed, it keeps none: to hang up would bring the same message back for ever.
   */
  public static byte[] forwarded(int firstByte, ByteBuf body) {
    try {
      return Screen.ofServer().checkServersPublish(firstByte, body);
    } catch (Violation fault) {
      return new byte[0];
    }
  }

  /** Returns a packet that holds none of Netty's buffers. */
  public static Packet.Publish publish(MqttPublishMessage message, byte[] forwarded) {
    return Translation.publish(message, forwarded);
  }

  /** Returns whether some bytes are properties that a subscriber may be sent. */
  public static boolean mayBeForwarded(byte[] properties) {
    return properties.length == 0
        || Screen.ofServer().areForwarded(Unpooled.wrappedBuffer(properties));
  }
}
