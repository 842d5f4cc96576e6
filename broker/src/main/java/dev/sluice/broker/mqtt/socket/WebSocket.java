package dev.sluice.broker.mqtt.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.net.UnfinishedFrames;
import dev.sluice.proto.BadBytesException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.*;
import io.netty.handler.codec.http.websocketx.*;
import io.netty.util.ReferenceCountUtil;
import java.util.function.BiPredicate;

/**
 * Carries MQTT's bytes in binary frames, by section 6 of the standard, at any path. The handlers
 * behind it cannot tell, and packets need not line up with frames.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the channel.
final class WebSocket extends ChannelDuplexHandler {
  private static final String SUBPROTOCOLS = "mqtt,mqttv3.1";

  private final BiPredicate<String, String> allowsPage;
  private final UnfinishedFrames.Share unfinished;
  private int unframedBytes;
  private boolean upgraded;

  private WebSocket(BiPredicate<String, String> allowsPage, UnfinishedFrames.Share unfinished) {
    this.allowsPage = allowsPage;
    this.unfinished = unfinished;
  }

  /**
   * Puts its handlers right behind one.
   *
   * @param allowsPage judges a request's Host and Origin, if it has the second
   */
  static void addAfter(
      ChannelHandlerContext first,
      BiPredicate<String, String> allowsPage,
      UnfinishedFrames unfinished) {
    WebSocket socket = new WebSocket(allowsPage, unfinished.new Share());
    first
        .pipeline()
        .addAfter(first.name(), null, socket)
        .addAfter(first.name(), null, new HttpObjectAggregator(0))
        .addAfter(first.name(), null, new HttpServerCodec())
        .addAfter(first.name(), null, socket.new Meter());
  }

  /** Sends the closing frame, if the channel is a WebSocket. */
  static void sayGoodbye(Channel channel) {
    WebSocket socket = channel.pipeline().get(WebSocket.class);
    if (socket != null && socket.upgraded) {
      channel.write(new CloseWebSocketFrame(WebSocketCloseStatus.NORMAL_CLOSURE));
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    unframedBytes = 0;
    if (message instanceof BinaryWebSocketFrame || message instanceof ContinuationWebSocketFrame) {
      ctx.fireChannelRead(((WebSocketFrame) message).content());
      return;
    }
    try {
      if (message instanceof FullHttpRequest request) {
        upgrade(ctx, request);
      } else if (message instanceof PingWebSocketFrame ping && ctx.channel().isWritable()) {
        ctx.writeAndFlush(new PongWebSocketFrame(ping.content().retain()));
      } else if (message instanceof CloseWebSocketFrame) {
        close(ctx, WebSocketCloseStatus.NORMAL_CLOSURE);
      } else if (message instanceof TextWebSocketFrame) {
        // [MQTT-6.0.0-1]
        close(ctx, WebSocketCloseStatus.INVALID_MESSAGE_TYPE);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
    boolean isMqtt = message instanceof ByteBuf bytes && bytes.isReadable();
    ctx.write(isMqtt ? new BinaryWebSocketFrame((ByteBuf) message) : message, promise);
  }

  private void upgrade(ChannelHandlerContext ctx, FullHttpRequest request) {
    String origin = request.headers().get(HttpHeaderNames.ORIGIN);
    if (origin != null
        && !allowsPage.test(request.headers().get(HttpHeaderNames.HOST, ""), origin)) {
      refuse(
          ctx,
          HttpResponseStatus.FORBIDDEN,
          "That origin may not connect; --mqtt-origin allows one.");
      return;
    }
    // A frame may hold a whole packet, and a little more.
    WebSocketServerHandshaker handshaker =
        new WebSocketServerHandshaker13("", SUBPROTOCOLS, false, 2 * Packet.MAX_BYTES);
    try {
      handshaker.handshake(ctx.channel(), request);
      upgraded = true;
    } catch (WebSocketHandshakeException e) {
      refuse(ctx, HttpResponseStatus.BAD_REQUEST, "This port takes MQTT, over TCP or WebSocket.");
    }
  }

  private static void refuse(ChannelHandlerContext ctx, HttpResponseStatus status, String text) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(text + "\n", UTF_8));
    response.headers().set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN);
    HttpUtil.setContentLength(response, response.content().readableBytes());
    ctx.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
  }

  /** Does not wait for the frame to leave, since the client may not be reading. */
  private static void close(ChannelHandlerContext ctx, WebSocketCloseStatus status) {
    ctx.writeAndFlush(new CloseWebSocketFrame(status));
    ctx.close();
  }

  /** Counts a long frame against the broker's ceiling while Netty gathers it. */
  private final class Meter extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
      unframedBytes += ((ByteBuf) message).readableBytes();
      ctx.fireChannelRead(message);
      try {
        unfinished.set(ctx.channel().isActive() ? unframedBytes : 0);
      } catch (BadBytesException crowded) {
        close(ctx, WebSocketCloseStatus.TRY_AGAIN_LATER);
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
      unfinished.set(0);
      ctx.fireChannelInactive();
    }
  }
}
