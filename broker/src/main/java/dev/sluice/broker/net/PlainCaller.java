package dev.sluice.broker.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Refused;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands in front of TLS until the first byte, and tells a caller without TLS what is wrong. */
@SuppressWarnings("FutureReturnValueIgnored") // The channel closes, whatever comes of the reply.
final class PlainCaller extends ChannelInboundHandlerAdapter {
  private static final Logger LOGGER = LoggerFactory.getLogger(PlainCaller.class);
  private static final byte TLS_HANDSHAKE = 0x16;
  private static final byte MQTT_CONNECT = 0x10;

  /** Whose words to answer in. */
  enum Reply {
    PEER,
    DOOR
  }

  private final Reply reply;
  private boolean answered;

  PlainCaller(Reply reply) {
    this.reply = reply;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object read) {
    ByteBuf bytes = (ByteBuf) read;
    byte first = bytes.getByte(bytes.readerIndex());
    if (!answered && first == TLS_HANDSHAKE) {
      context.pipeline().remove(this);
      context.fireChannelRead(bytes);
      return;
    }
    bytes.release();
    if (!answered) {
      answered = true;
      LOGGER.warn(
          "Refused {}: it does not use TLS{}",
          Sockets.remote(context.channel()),
          first == MQTT_CONNECT
              ? "; --mqtt-plain opens a port for devices that cannot"
              : "; give it a login, credentials or an https address");
      // Reads on for a while, since to close with bytes unread would reset the reply.
      SocketChannel channel = (SocketChannel) context.channel();
      context.writeAndFlush(answer(first)).addListener(sent -> channel.shutdownOutput());
      CoreLoop.after(channel.eventLoop(), Outbound.LINGER, context::close);
    }
  }

  private ByteBuf answer(byte first) {
    if (reply == Reply.PEER) {
      String reason =
          "this broker speaks only TLS; a client needs --login ('sluice trust token'), and a broker"
              + " --credentials ('sluice trust broker')";
      Frame.Builder frame =
          Frame.newBuilder().setRefused(Refused.newBuilder().setReason(reason).setDenied(true));
      return Unpooled.copiedBuffer(new FrameWriter(Effort.FAST).encode(Message.of(frame)));
    } else if (first < 'A' || first > 'Z') {
      return Unpooled.EMPTY_BUFFER;
    }
    String problem =
        "{\"title\":\"Bad Request\",\"status\":400,\"detail\":\"this port speaks only TLS; use https\"}\n";
    return Unpooled.copiedBuffer(
        "HTTP/1.1 400 Bad Request\r\nContent-Type: application/problem+json\r\nConnection: close\r\n"
            + ("Content-Length: " + problem.length() + "\r\n\r\n" + problem),
        US_ASCII);
  }
}
