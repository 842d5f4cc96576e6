package dev.sluice.broker.mqtt.socket;

import dev.sluice.broker.mqtt.packet.Packet;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Encodes packets no faster than the socket takes them, many to a buffer. Until then a payload is
 * the one array that all its subscribers share, so clients that do not read cost little.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the channel.
final class Outbound extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Outbound.class);
  private static final int BUFFER_BYTES = 32 << 10;
  private static final int CROWDED_BUFFER_BYTES = 2 << 10;

  /** What is left free at a buffer's end, so that the header which comes last seldom grows it. */
  private static final int SPARE_BYTES = 128;

  /** The channel is not writable while it holds anything, so it holds one buffer at most. */
  private static final WriteBufferWaterMark ONE_BUFFER = new WriteBufferWaterMark(1, 1);

  private static final byte[] NO_PAYLOAD = {};

  /** How long a client has to read the last packets. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  /** Messages wait in their session, so only a client that asks and never reads gets this far. */
  private static final int MAX_QUEUED_PACKETS = 2 * Packet.MAX_ID;

  private final SocketChannel channel;
  private final Encoder encoder;
  private final Totals totals;
  private final LongConsumer onEncoded;
  private final Consumer<byte[]> onLargeGone;
  private final AtomicInteger writes = new AtomicInteger();
  private final Deque<Packet.ToClient> queue = new ArrayDeque<>(2);
  private byte[] payload = NO_PAYLOAD;
  private int payloadWritten;
  private int heldBytes;
  private boolean draining;
  private boolean finishing;
  private boolean finished;

  /**
   * Makes one that reports the weight of the packets that leave its queue, and each large payload
   * that it no longer holds.
   */
  Outbound(
      SocketChannel channel,
      Encoder encoder,
      Totals totals,
      LongConsumer onEncoded,
      Consumer<byte[]> onLargeGone) {
    this.channel = channel;
    this.encoder = encoder;
    this.totals = totals;
    this.onEncoded = onEncoded;
    this.onLargeGone = onLargeGone;
    channel.config().setWriteBufferWaterMark(ONE_BUFFER);
  }

  /** Returns how many buffers it has given to the socket. Any thread may ask. */
  int writes() {
    return writes.get();
  }

  void write(List<Packet.ToClient> packets) {
    boolean isBackedUp = !queue.isEmpty();
    for (Packet.ToClient packet : packets) {
      if (isBackedUp && packet instanceof Packet.Ping) {
        // Else a client on a slow link would give up on a connection that is busy serving it.
        queue.addFirst(packet);
      } else {
        queue.add(packet);
      }
    }
    drain();
  }

  /** Closes once the client has read all that is queued, or has had its time. */
  void finish() {
    finishing = true;
    if (channel.isOpen()) {
      Future<?> limit =
          channel
              .eventLoop()
              .schedule(() -> channel.close(), LINGER.toMillis(), TimeUnit.MILLISECONDS);
      channel.closeFuture().addListener(closed -> limit.cancel(false));
      drain();
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext ctx) {
    drain();
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    drain();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    if (cause instanceof IOException || cause instanceof DecoderException) {
      LOG.debug("the MQTT connection with {} has failed", channel.remoteAddress(), cause);
    } else {
      LOG.error(
          "Closing the MQTT connection with {} after a fault in Sluice. Please report it",
          channel.remoteAddress(),
          cause);
    }
    channel.close();
  }

  private void drain() {
    if (draining) {
      return;
    }
    draining = true;
    long weight = 0;
    while (hasMore() && channel.isWritable()) {
      int limit = totals.isCrowded() ? CROWDED_BUFFER_BYTES : BUFFER_BYTES;
      ByteBuf out = channel.alloc().ioBuffer((int) Math.min(limit, expectedBytes()));
      while (hasMore() && out.readableBytes() < limit - SPARE_BYTES) {
        weight += fill(out, limit);
      }
      hold(out.capacity());
      writes.incrementAndGet();
      channel.writeAndFlush(out, channel.voidPromise());
    }
    if (!channel.isActive()) {
      weight += discard();
    }
    if (channel.isWritable() || !channel.isActive()) {
      hold(0);
    }
    draining = false;
    onEncoded.accept(weight);
    if (queue.size() > MAX_QUEUED_PACKETS || encoder.isStuck()) {
      channel.close();
    } else if (finishing && !finished && !hasMore()) {
      finished = true;
      shutOutput();
    }
  }

  private boolean hasMore() {
    return payloadWritten < payload.length || !queue.isEmpty();
  }

  private void hold(int bytes) {
    totals.addOutgoing(bytes - heldBytes);
    heldBytes = bytes;
  }

  private long expectedBytes() {
    Packet next = queue.peek();
    long each = next instanceof Packet.Publish ? next.weight() : Integer.BYTES;
    return payload.length - payloadWritten + each * queue.size();
  }

  /** Writes the next packet or the next piece of a payload, and returns the weight dequeued. */
  private int fill(ByteBuf out, int limit) {
    int weight = 0;
    if (payloadWritten == payload.length) {
      Packet.ToClient packet = queue.remove();
      encoder.write(packet, out);
      weight = packet.weight();
      payload = payloadOf(packet);
    }
    int piece = Math.min(Math.max(0, limit - out.readableBytes()), payload.length - payloadWritten);
    out.writeBytes(payload, payloadWritten, piece);
    payloadWritten += piece;
    if (payloadWritten == payload.length) {
      endPayload();
    }
    return weight;
  }

  /** Drops all that it has, and returns the weight dequeued. */
  private long discard() {
    long weight = 0;
    endPayload();
    for (Packet packet; (packet = queue.poll()) != null; ) {
      weight += packet.weight();
      payload = payloadOf(packet);
      endPayload();
    }
    return weight;
  }

  private void endPayload() {
    if (payload.length > Packet.LARGE_PAYLOAD_BYTES) {
      onLargeGone.accept(payload);
    }
    payload = NO_PAYLOAD;
    payloadWritten = 0;
  }

  private static byte[] payloadOf(Packet packet) {
    return packet instanceof Packet.Publish publish ? publish.payload() : NO_PAYLOAD;
  }

  // Closing with input unread would reset the connection, and the client might never see why.
  private void shutOutput() {
    WebSocket.sayGoodbye(channel);
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    (tls == null ? channel.writeAndFlush(Unpooled.EMPTY_BUFFER) : tls.closeOutbound())
        .addListener((ChannelFutureListener) written -> channel.shutdownOutput());
  }
}
