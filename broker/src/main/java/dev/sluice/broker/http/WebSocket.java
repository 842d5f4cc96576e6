package dev.sluice.broker.http;

import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static io.netty.handler.codec.http.HttpResponseStatus.UPGRADE_REQUIRED;

import dev.sluice.broker.access.Gate;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.http.publish.Publishing;
import dev.sluice.broker.http.query.Readers;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.Exchange;
import dev.sluice.broker.http.server.HttpLimits;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.broker.http.server.Route;
import dev.sluice.broker.http.server.Spool;
import dev.sluice.broker.http.server.Unfinished;
import dev.sluice.broker.net.Network;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.Utf8FrameValidator;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One WebSocket's frames, on its channel's thread. Its messages go to a {@link Dialogue}, on the
 * loop. The socket is not read while many of them are unanswered, or while the answers are unread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the channel.
final class WebSocket extends SimpleChannelInboundHandler<WebSocketFrame> {
  static final int MAX_MESSAGE_BYTES = 1 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(WebSocket.class);
  private static final String VERSION = "13";
  private static final int MAX_UNANSWERED = 256;
  private static final int MAX_UNANSWERED_BYTES = 256 << 10;

  /** A message may take this many heartbeats to arrive. */
  private static final int BEATS_PER_MESSAGE = 8;

  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(2);

  /** What all of a door's WebSockets share. */
  record Services(HttpLimits limits, Spool spool, Publishing publishing, Readers readers) {}

  private final Channel channel;
  private final Loop loop;
  private final Unfinished unfinished;
  private final Dialogue dialogue;
  private int unanswered;
  private long unansweredBytes;
  private int beatsUnfinished;
  private boolean closing;

  private WebSocket(Services services, Caller caller, Channel channel, Unfinished unfinished) {
    this.channel = channel;
    this.unfinished = unfinished;
    loop = caller.front().context().loop();
    dialogue = new Dialogue(services, caller, channel);
  }

  static Route route(Services services) {
    return Route.get("/ws", asked -> asked.upgrade(unfinished -> open(services, asked, unfinished)))
        .streaming()
        .checking(WebSocket::requireHandshake);
  }

  private static void requireHandshake(Exchange exchange) {
    HttpHeaders headers = exchange.request().headers();
    if (!headers.contains(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)
        || !headers.containsValue(HttpHeaderNames.CONNECTION, HttpHeaderValues.UPGRADE, true)
        || !headers.contains(HttpHeaderNames.SEC_WEBSOCKET_KEY)
        || !VERSION.equals(headers.get(HttpHeaderNames.SEC_WEBSOCKET_VERSION))) {
      exchange
          .header(HttpHeaderNames.UPGRADE, "websocket")
          .header(HttpHeaderNames.SEC_WEBSOCKET_VERSION, VERSION);
      throw new Problem(UPGRADE_REQUIRED, "this is for a WebSocket client, of version " + VERSION);
    }
  }

  private static void open(Services services, Exchange exchange, Unfinished unfinished) {
    Channel channel = exchange.channel();
    WebSocket socket = new WebSocket(services, exchange.caller(), channel, unfinished);
    channel
        .pipeline()
        .addLast(
            socket.new Boundaries(),
            socket.new Farewell(),
            new Utf8FrameValidator(false),
            new WebSocketFrameAggregator(MAX_MESSAGE_BYTES),
            socket);
    Network.keepBacklogShort(channel);
    FullHttpRequest request =
        new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/ws");
    request.headers().set(exchange.request().headers());
    WebSocketDecoderConfig decoding =
        WebSocketDecoderConfig.newBuilder()
            .maxFramePayloadLength(MAX_MESSAGE_BYTES)
            .closeOnProtocolViolation(false)
            .build();
    new WebSocketServerHandshaker13("/ws", null, decoding).handshake(channel, request);

    long beatNanos = services.limits().heartbeat().toNanos();
    Future<?> beats =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(socket::beat, beatNanos, beatNanos, TimeUnit.NANOSECONDS);
    Gate.Watch watch = exchange.caller().watch(socket::onRevoked);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              beats.cancel(false);
              watch.close();
              socket.loop.execute(socket.dialogue::close);
            });
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, WebSocketFrame frame) {
    if (closing || frame instanceof PongWebSocketFrame) {
      return;
    } else if (frame instanceof CloseWebSocketFrame) {
      close(frame.retain());
    } else if (frame instanceof PingWebSocketFrame) {
      channel.writeAndFlush(new PongWebSocketFrame(frame.content().retain()));
    } else if (frame instanceof TextWebSocketFrame) {
      onMessage(ByteBufUtil.getBytes(frame.content()));
    } else {
      close(WebSocketCloseStatus.INVALID_MESSAGE_TYPE, "messages are JSON, as text");
    }
  }

  private void onMessage(byte[] text) {
    int bytes = text.length;
    addUnanswered(1, bytes);
    dialogue
        .take(text)
        .whenCompleteAsync((done, thrown) -> addUnanswered(-1, -bytes), channel.eventLoop());
  }

  private void addUnanswered(int count, int bytes) {
    unanswered += count;
    unansweredBytes += bytes;
    pace();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    pace();
  }

  private void pace() {
    boolean few = unanswered < MAX_UNANSWERED && unansweredBytes < MAX_UNANSWERED_BYTES;
    // A page of rows alone makes a channel unwritable, and that must not hold up an unsubscribe.
    boolean heard = channel.bytesBeforeWritable() < MAX_UNANSWERED_BYTES;
    channel.config().setAutoRead(few && heard);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    pace();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof CorruptedWebSocketFrameException corrupt) {
      close(corrupt.closeStatus(), corrupt.closeStatus().reasonText());
    } else if (cause instanceof TooLongFrameException) {
      close(WebSocketCloseStatus.MESSAGE_TOO_BIG, "the limit is " + MAX_MESSAGE_BYTES + " bytes");
    } else if (cause instanceof Problem crowded) {
      close(WebSocketCloseStatus.TRY_AGAIN_LATER, String.valueOf(crowded.getMessage()));
    } else {
      LOG.debug("Closing the WebSocket with {}", channel.remoteAddress(), cause);
      channel.close();
    }
  }

  private void beat() {
    boolean stuck = unfinished.hasBegun() && channel.config().isAutoRead();
    beatsUnfinished = stuck ? beatsUnfinished + 1 : 0;
    if (beatsUnfinished > BEATS_PER_MESSAGE) {
      close(WebSocketCloseStatus.POLICY_VIOLATION, "a message was begun and never finished");
    } else if (channel.isWritable() && !closing) {
      channel.writeAndFlush(new PingWebSocketFrame());
    }
  }

  private void onRevoked(String reason) {
    channel
        .eventLoop()
        .execute(
            () -> {
              dialogue.tell(null, new Problem(UNAUTHORIZED, reason));
              close(WebSocketCloseStatus.POLICY_VIOLATION, "the credential no longer holds");
            });
  }

  private void close(WebSocketCloseStatus status, String reason) {
    close(new CloseWebSocketFrame(status, reason));
  }

  private void close(WebSocketFrame farewell) {
    if (closing) {
      farewell.release();
      return;
    }
    closing = true;
    channel.writeAndFlush(farewell).addListener(ChannelFutureListener.CLOSE);
    channel
        .eventLoop()
        .schedule(() -> channel.close(), CLOSE_LIMIT.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Says why the socket closes when that comes from outside: a stop, or a reader dropped. */
  private final class Farewell extends ChannelOutboundHandlerAdapter {
    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
      if (!closing) {
        closing = true;
        context.writeAndFlush(new CloseWebSocketFrame(WebSocketCloseStatus.ENDPOINT_UNAVAILABLE));
      }
      context.close(promise);
    }
  }

  /** Notes where each message ends, which the frames behind the aggregator no longer show. */
  private final class Boundaries extends ChannelInboundHandlerAdapter {
    private boolean inMessage;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof WebSocketFrame frame) {
        if (!(frame instanceof PingWebSocketFrame || frame instanceof PongWebSocketFrame)) {
          inMessage = !frame.isFinalFragment();
        }
        if (!inMessage) {
          unfinished.finish();
          beatsUnfinished = 0;
        }
      }
      context.fireChannelRead(message);
    }
  }
}
