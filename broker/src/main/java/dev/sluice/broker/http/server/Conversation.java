package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.CONTINUE;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_TIMEOUT;
import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Counter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection's requests, taken one at a time. It runs on the channel's thread.
 *
 * <ul>
 *   <li>HEAD, until a request's head has come. If that is refused, REFUSING; else BODY.
 *   <li>BODY, by way of SPILLING while a part goes to the disk, until it is whole.
 *   <li>WORKING, while its route has it, which for a stream may be for ever.
 *   <li>WRITING, until the answer's end has left. Then HEAD, or the connection closes.
 *   <li>REFUSING, when the answer precedes the request's end. The rest is read and dropped, since a
 *       close with bytes unread could take the answer with it.
 * </ul>
 *
 * <p>Each phase that waits for the client has a deadline. Requests that come early are queued, and
 * the channel is not read until they have been taken.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the channel.
final class Conversation extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);
  private static final int PROGRESS_BYTES = 1 << 10;

  private enum Phase {
    HEAD,
    BODY,
    SPILLING,
    WORKING,
    WRITING,
    REFUSING
  }

  private final Server server;
  private final SocketChannel channel;
  private final Unfinished unfinished;
  private final Queue<HttpObject> early = new ArrayDeque<>();
  private final Patience patience;
  private Phase phase = Phase.HEAD;

  private long sizeAtProgress;
  private boolean inputEnded;
  private boolean advancing;
  private @Nullable Exchange exchange;
  private @Nullable Route route;
  private @Nullable Body body;

  Conversation(Server server, SocketChannel channel, Unfinished unfinished) {
    this.server = server;
    this.channel = channel;
    this.unfinished = unfinished;
    patience = new Patience(channel, server.crowd, server.limits.patience(), this::onStalled);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    HttpObject part = (HttpObject) message;
    // The decoder would keep the memory of a large head for as long as the connection lasts.
    if (unfinished.finish() && part instanceof HttpRequest request && !isUpgrade(request)) {
      HttpUtil.setKeepAlive(request, false);
    }
    early.add(part);
    advance();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      inputEnded = true;
      advance();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof Problem problem && (phase == Phase.HEAD || phase == Phase.BODY)) {
      refuse(problem);
    } else if (!(cause instanceof Problem && phase == Phase.REFUSING)) {
      LOG.debug("Closing the HTTP connection with {}", channel.remoteAddress(), cause);
      channel.close();
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    patience.end();
    dropInput();
    phase = Phase.REFUSING;
    if (exchange != null) {
      exchange.closed().complete(null);
    }
  }

  void count(Counter counter) {
    server.count(counter);
  }

  /** Writes the last part of an answer. Any thread may call this. */
  void finish(Object last, boolean keepAlive) {
    // Always as a task, so that it follows whatever another thread has written before it.
    channel
        .eventLoop()
        .execute(
            () -> {
              if (phase == Phase.REFUSING) {
                channel.writeAndFlush(last).addListener(written -> channel.shutdownOutput());
              } else {
                enter(Phase.WRITING);
                channel
                    .writeAndFlush(last)
                    .addListener(written -> onWritten(written.isSuccess() && keepAlive));
              }
            });
  }

  /** Leaves the pipeline, and hands the channel over. Any thread may call this. */
  void upgrade(Consumer<Unfinished> taker) {
    channel
        .eventLoop()
        .execute(
            () -> {
              if (inputEnded || !channel.isActive()) {
                channel.close();
                return;
              }
              channel.pipeline().remove(this);
              channel.config().setAllowHalfClosure(false).setAutoRead(true);
              taker.accept(unfinished);
            });
  }

  private void onWritten(boolean goesOn) {
    exchange = null;
    if (goesOn) {
      enter(Phase.HEAD);
      advance();
    } else {
      channel.close();
    }
  }

  private void advance() {
    if (advancing) {
      return;
    }
    advancing = true;
    for (HttpObject part; takesInput() && (part = early.poll()) != null; ) {
      try {
        take(part);
      } catch (RuntimeException e) {
        refuse(Problem.of(e));
      } finally {
        ReferenceCountUtil.release(part);
      }
    }
    advancing = false;
    if (!inputEnded) {
      channel.config().setAutoRead(early.isEmpty() && phase != Phase.SPILLING);
    }
    if (inputEnded && takesInput()) {
      // Behind any refusal that is on its way.
      channel.eventLoop().execute(channel::close);
    } else if (inputEnded && exchange != null) {
      exchange.hungUp().complete(null);
    }
  }

  private boolean takesInput() {
    return phase == Phase.HEAD || phase == Phase.BODY || phase == Phase.REFUSING;
  }

  private void take(HttpObject part) {
    if (phase == Phase.REFUSING) {
      return;
    } else if (part.decoderResult().isFailure()) {
      throw Problem.ofUndecoded(part.decoderResult().cause());
    } else if (part instanceof HttpRequest request) {
      onHead(request);
    }
    if (part instanceof HttpContent content) {
      onContent(content.content(), part instanceof LastHttpContent);
    }
  }

  private void onHead(HttpRequest request) {
    Exchange opened = new Exchange(this, channel, request);
    exchange = opened;
    long length = HttpUtil.getContentLength(request, 0L);
    try {
      opened.readTarget();
      route = server.admit(opened);
      server.requireFits(route, length);
    } catch (Problem problem) {
      if (length > 0 || HttpUtil.isTransferEncodingChunked(request)) {
        throw problem;
      }
      // No body follows, so the connection can go on.
      route = Route.get("", refused -> refused.fail(problem));
    }
    if (HttpUtil.is100ContinueExpected(request)) {
      channel.writeAndFlush(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, CONTINUE));
    }
    body = new Body(server.spool);
    sizeAtProgress = 0;
    enter(Phase.BODY);
  }

  private void onContent(ByteBuf content, boolean isLast) {
    Body gathered = requireNonNull(body);
    server.requireFits(requireNonNull(route), gathered.size() + content.readableBytes());
    gathered.add(content);
    if (gathered.mustSpill(isLast)) {
      enter(Phase.SPILLING);
      gathered
          .spill()
          .whenCompleteAsync((done, thrown) -> onSpilled(thrown, isLast), channel.eventLoop());
    } else if (isLast) {
      onWhole();
    } else if (gathered.size() - sizeAtProgress >= PROGRESS_BYTES) {
      sizeAtProgress = gathered.size();
      enter(Phase.BODY);
    }
  }

  private void onSpilled(@Nullable Throwable thrown, boolean isWhole) {
    if (phase != Phase.SPILLING) {
      return;
    } else if (thrown != null) {
      refuse(Problem.of(thrown));
    } else if (isWhole) {
      onWhole();
    } else {
      enter(Phase.BODY);
    }
    advance();
  }

  private void onWhole() {
    Body whole = requireNonNull(body);
    body = null;
    enter(Phase.WORKING);
    server.dispatch(requireNonNull(route), requireNonNull(exchange), whole);
  }

  /** Answers a request that has not all come, if indeed its head has. */
  private void refuse(Problem problem) {
    dropInput();
    enter(Phase.REFUSING);
    HttpRequest unknown = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/");
    Exchange refused = exchange != null ? exchange : new Exchange(this, channel, unknown);
    refused.closeAfterwards();
    refused.fail(problem);
  }

  private void dropInput() {
    early.forEach(ReferenceCountUtil::release);
    early.clear();
    if (body != null) {
      body.close();
      body = null;
    }
  }

  private void enter(Phase next) {
    phase = next;
    patience.restart(next != Phase.WORKING && next != Phase.SPILLING);
  }

  private void onStalled() {
    if (phase == Phase.BODY || (phase == Phase.HEAD && unfinished.hasBegun())) {
      count(Counter.HTTP_CLIENTS_DROPPED);
      long seconds = server.limits.patience().toSeconds();
      refuse(new Problem(REQUEST_TIMEOUT, "the request stalled for " + seconds + " seconds"));
    } else if (phase == Phase.WRITING) {
      server.drop(channel);
    } else {
      channel.close();
    }
  }

  private static boolean isUpgrade(HttpRequest request) {
    return request.headers().contains(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true);
  }
}
