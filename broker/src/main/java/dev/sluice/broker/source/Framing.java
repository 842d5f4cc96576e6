package dev.sluice.broker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.broker.mqtt.socket.FromServer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.util.List;

/**
 * Cuts a stream into whole packets, and steps over a PUBLISH that is too large without holding it.
 * Hanging up instead would bring the same message back first on each connection, for ever.
 */
final class Framing extends ByteToMessageDecoder {
  /** A message that was stepped over. Its packet id is 0 at QoS 0. */
  record Oversized(String topic, int qos, int packetId, int bytes) {}

  /** The properties to keep of the PUBLISH that comes next. */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Forwarded(byte[] properties) {}

  private final MqttVersion version;
  private int bytesToSkip;

  Framing(MqttVersion version) {
    this.version = version;
  }

  @Override
  protected void decode(ChannelHandlerContext channel, ByteBuf in, List<Object> out) {
    if (bytesToSkip > 0) {
      int skipped = Math.min(bytesToSkip, in.readableBytes());
      in.skipBytes(skipped);
      bytesToSkip -= skipped;
      return;
    }
    int start = in.readerIndex();
    int length;
    try {
      length = FromServer.readLength(in.skipBytes(1));
    } catch (Violation fault) {
      in.skipBytes(in.readableBytes());
      // With no cause, since the innermost message is the one that is shown.
      throw new CorruptedFrameException("it sent something that is not MQTT");
    }
    int headerBytes = in.readerIndex() - start;
    in.readerIndex(start);
    if (length >= 0) {
      cut(in, headerBytes, headerBytes + length, out);
    }
  }

  private void cut(ByteBuf in, int headerBytes, int packetBytes, List<Object> out) {
    int first = in.getUnsignedByte(in.readerIndex());
    boolean isPublish = first >> 4 == MqttMessageType.PUBLISH.value();
    int body = in.readerIndex() + headerBytes;
    if (packetBytes <= Packet.MAX_BYTES) {
      if (in.readableBytes() >= packetBytes) {
        if (isPublish && version == MqttVersion.MQTT_5) {
          out.add(
              new Forwarded(
                  FromServer.forwarded(first, in.slice(body, packetBytes - headerBytes))));
        }
        out.add(in.readRetainedSlice(packetBytes));
      }
    } else if (!isPublish) {
      in.skipBytes(in.readableBytes());
      throw new TooLongFrameException("it sent a packet of " + packetBytes + " bytes");
    } else if (in.writerIndex() >= body + Short.BYTES
        && in.writerIndex() >= body + 2 * Short.BYTES + in.getUnsignedShort(body)) {
      int topicBytes = in.getUnsignedShort(body);
      String topic = in.toString(body + Short.BYTES, topicBytes, UTF_8);
      int qos = (first >> 1) & 3;
      int packetId = qos == 0 ? 0 : in.getUnsignedShort(body + Short.BYTES + topicBytes);
      out.add(new Oversized(topic, qos, packetId, packetBytes));
      in.skipBytes(headerBytes);
      bytesToSkip = packetBytes - headerBytes;
    }
  }
}
