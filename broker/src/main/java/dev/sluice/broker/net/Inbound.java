package dev.sluice.broker.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.Message;
import dev.sluice.proto.TooLargeException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a socket's bytes into messages, on its thread. It decodes one message at a time and only
 * while more are wanted, because a few bytes may stand for megabytes of readings.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The outcome of a close comes as channelInactive.
final class Inbound extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Inbound.class);
  private static final String CLOSED_THERE = "closed by the other end";

  /** After this long, the thread's other sockets and tasks get their turn. */
  private static final long MAX_PUMP_NANOS = 5_000_000;

  /** Where the messages go. */
  interface Sink {
    /** If this turns false, the sink calls {@link #pump} once it is true again. */
    boolean wantsMore();

    void onMessage(Message message, int wireBytes);

    void onEnd(String reason);

    /** Ends a client's connection after telling it why. */
    void onRefusal(String reason);

    String address();
  }

  private final SocketChannel channel;
  private final Handshake handshake;
  private final Sink sink;
  private final UnfinishedFrames.Share share;
  private FrameReader frames = new FrameReader();
  private final Queue<ByteBuf> unread = new ArrayDeque<>(2);

  private @Nullable Decompressor decompressor;
  private @Nullable Future<?> helloTimer;
  private boolean greeted;
  private boolean inputEnded;
  private boolean discarding;

  // What the message being read has taken on the wire so far.
  private long wireBytes;

  Inbound(SocketChannel channel, Handshake handshake, UnfinishedFrames.Share share, Sink sink) {
    this.share = share;
    this.channel = channel;
    this.handshake = handshake;
    this.sink = sink;
  }

  void start(Duration helloLimit) {
    Runnable giveUp = () -> fail(new IOException("the other end did not say hello in time"));
    helloTimer = channel.eventLoop().schedule(giveUp, helloLimit.toNanos(), NANOSECONDS);
    channel.pipeline().addLast(this);
    pump();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object read) {
    ByteBuf bytes = (ByteBuf) read;

    if (discarding) {
      bytes.release();
    } else {
      unread.add(bytes);
      pump();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      inputEnded = true;
      pump();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    end(CLOSED_THERE);
  }

  /** Hands over the messages that are wanted, and reads on if more are. */
  void pump() {
    try {
      boolean starved = false;
      long start = System.nanoTime();
      while (!discarding && !starved && sink.wantsMore()) {
        if (System.nanoTime() - start > MAX_PUMP_NANOS) {
          CoreLoop.after(channel.eventLoop(), Duration.ZERO, this::pump);
          break;
        }
        Message message = next();
        starved = message == null;
        if (message != null) {
          int taken = (int) Math.min(wireBytes, Integer.MAX_VALUE);
          wireBytes = 0;
          sink.onMessage(message, taken);
        }
      }
      share.set(frames.unfinishedBytes());
      if (inputEnded && starved) {
        end(CLOSED_THERE);
      }
      setReading(starved || discarding);
      closeIfBothEnded();
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  /** Reads on, but drops it all: to close with bytes unread would reset what was last sent. */
  void discardTheRest() {
    discarding = true;
    stopHelloTimer();
    unread.forEach(ByteBuf::release);
    unread.clear();
    frames = new FrameReader();
    share.set(0);
    if (decompressor != null) {
      decompressor.close();
      decompressor = null;
    }
    setReading(true);
  }

  /** Closes the socket at once, unless a client is first to be told what it sent wrong. */
  void fail(Throwable cause) {
    String reason;
    if (cause instanceof IOException) {
      reason = Sockets.describe(cause);
    } else if (cause instanceof BadBytesException || cause instanceof TooLargeException) {
      reason = String.valueOf(cause.getMessage());
      LOG.warn("Closing the connection with {}: {}. Check what runs there", sink.address(), reason);
      if (cause instanceof BadBytesException && greeted && !handshake.isLink() && !discarding) {
        discardTheRest();
        sink.onRefusal(reason);
        return;
      }
    } else {
      reason = "the broker failed: " + cause;
      LOG.error(
          "Closing the connection with {} after a fault in Sluice. Please report it",
          sink.address(),
          cause);
    }
    end(reason);
    channel.close();
  }

  private void setReading(boolean reading) {
    if (!inputEnded) {
      channel.config().setAutoRead(reading);
    }
  }

  private void closeIfBothEnded() {
    if (inputEnded && channel.isOutputShutdown()) {
      channel.close();
    }
  }

  private void end(String reason) {
    if (!discarding) {
      discardTheRest();
      sink.onEnd(reason);
    }
  }

  /** Returns the next message, or null once all the bytes at hand are used up. */
  private @Nullable Message next() {
    while (true) {
      Message message = decompressor == null ? null : decompressor.next(frames);
      ByteBuf head = unread.peek();
      if (message != null || head == null) {
        return message;
      }
      ByteBuffer bytes = head.nioBuffer();
      message = take(bytes);
      int taken = head.readableBytes() - bytes.remaining();
      wireBytes += taken;
      if (!head.skipBytes(taken).isReadable()) {
        unread.remove().release();
      }
      if (message != null) {
        return message;
      }
    }
  }

  private @Nullable Message take(ByteBuffer bytes) {
    if (!greeted) {
      handshake.screen(bytes);
      Message first = frames.read(bytes);
      if (first != null) {
        handshake.receivedFirst(first.frame());
        greeted = true;
        stopHelloTimer();
      }
      return first;
    } else if (!handshake.isLink()) {
      return frames.read(bytes);
    }
    if (decompressor == null) {
      decompressor = new Decompressor();
    }
    decompressor.takeBlock(bytes);
    return null;
  }

  private void stopHelloTimer() {
    if (helloTimer != null) {
      helloTimer.cancel(false);
      helloTimer = null;
    }
  }
}
