package dev.sluice.broker.source;

import dev.sluice.broker.mqtt.packet.Packet;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler.ClientHandshakeStateEvent;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import org.jspecify.annotations.Nullable;

/** Puts TLS, WebSocket and the codec between a socket and its conversation. */
final class Pipeline {
  private static final int MAX_HTTP_BODY_BYTES = 64 << 10;

  /** Room for a message that is too large to store, so that it can be stepped over. */
  private static final int MAX_FRAME_BYTES = 4 * Packet.MAX_BYTES;

  private static final int MAX_FLUSHES_JOINED = 256;

  private Pipeline() {}

  /** Lays it on a connected channel, and has the conversation begin once it can be heard. */
  static void lay(
      SocketChannel channel,
      Upstream upstream,
      @Nullable SslContext tls,
      MqttVersion version,
      Conversation conversation) {
    ChannelPipeline pipeline = channel.pipeline();
    // The acknowledgements of one fsync leave together.
    FlushConsolidationHandler flushes = new FlushConsolidationHandler(MAX_FLUSHES_JOINED, true);
    if (tls != null) {
      SslHandler handler = tls.newHandler(channel.alloc(), upstream.host(), upstream.port());
      handler.setHandshakeTimeoutMillis(Conversation.ANSWER_LIMIT.toMillis());
      pipeline.addLast(handler);
    }
    pipeline.addLast(flushes);
    if (upstream.scheme().isWebSocket()) {
      addWebSocket(pipeline, upstream, conversation);
    }
    pipeline.addLast(
        new Framing(version),
        new MqttDecoder(Packet.MAX_BYTES),
        MqttEncoder.INSTANCE,
        conversation);
    channel.config().setAutoRead(true);
    if (upstream.scheme().isWebSocket()) {
      // Netty starts the handshake at this event, which passed before there were handlers to hear
      // it.
      pipeline.context(flushes).fireChannelActive();
    } else {
      conversation.begin();
    }
  }

  private static void addWebSocket(
      ChannelPipeline pipeline, Upstream upstream, Conversation conversation) {
    WebSocketClientProtocolConfig config =
        WebSocketClientProtocolConfig.newBuilder()
            .webSocketUri(upstream.address())
            .subprotocol("mqtt")
            .generateOriginHeader(false)
            .maxFramePayloadLength(MAX_FRAME_BYTES)
            .handshakeTimeoutMillis(Conversation.ANSWER_LIMIT.toMillis())
            .build();
    pipeline.addLast(
        new HttpClientCodec(),
        new HttpObjectAggregator(MAX_HTTP_BODY_BYTES),
        new WebSocketClientProtocolHandler(config),
        new WebSocketBytes(),
        new ChannelInboundHandlerAdapter() {
          @Override
          public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event == ClientHandshakeStateEvent.HANDSHAKE_COMPLETE) {
              conversation.begin();
            }
          }
        });
  }
}
