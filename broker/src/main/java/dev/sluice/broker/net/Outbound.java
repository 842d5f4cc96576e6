package dev.sluice.broker.net;

import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Turns messages into a socket's bytes, on its thread. Small frames share a buffer and a write. */
@SuppressWarnings("FutureReturnValueIgnored") // The outcome of a close comes as channelInactive.
final class Outbound {
  /** How long a closed connection may take to send what is queued. */
  static final Duration LINGER = Duration.ofSeconds(2);

  private static final int FULL_BUFFER_BYTES = 16 << 10;

  /** A message, who hears what it took, and what it added to the backlog. */
  record Parcel(Message message, IntConsumer meter, long weight) {}

  private final SocketChannel channel;
  private final Handshake handshake;
  private final LongConsumer shrinkBacklog;
  private final Consumer<Throwable> fail;

  private FrameWriter frames = new FrameWriter(Effort.FAST);
  private @Nullable Compressor compressor;
  private boolean greeted;

  // Frames that the channel has not been given yet, and the weight of their messages.
  private @Nullable ByteBuf buffer;
  private long bufferedWeight;

  Outbound(
      SocketChannel channel,
      Handshake handshake,
      LongConsumer shrinkBacklog,
      Consumer<Throwable> fail) {
    this.channel = channel;
    this.handshake = handshake;
    this.shrinkBacklog = shrinkBacklog;
    this.fail = fail;
  }

  void write(List<Parcel> parcels) {
    try {
      for (Parcel parcel : parcels) {
        if (channel.isActive()) {
          add(parcel);
        }
      }
      flush();
    } catch (RuntimeException | Error e) {
      flush();
      fail.accept(e);
    }
  }

  /** Ends the output after what is queued. The socket closes when the other end has ended too. */
  void finish() {
    if (!channel.isActive()) {
      return;
    }
    CoreLoop.after(channel.eventLoop(), LINGER, channel::close);
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            written -> {
              if (written.isSuccess() && !channel.isInputShutdown()) {
                channel.shutdownOutput();
              } else {
                channel.close();
              }
            });
  }

  private void add(Parcel parcel) {
    if (greeted && compressor == null && handshake.isLink()) {
      Compressor made = new Compressor();
      channel.closeFuture().addListener(closed -> made.close());
      compressor = made;
      frames = new FrameWriter(Effort.SMALL);
    }
    ByteBuffer frame = frames.encode(parcel.message);
    ByteBuf into = buffer == null ? channel.alloc().directBuffer(frame.remaining()) : buffer;
    buffer = into;
    int start = into.writerIndex();
    if (compressor == null) {
      into.writeBytes(frame);
    } else {
      compressor.compress(frame, into);
    }
    if (!greeted) {
      greeted = true;
      handshake.sentFirst(parcel.message.frame());
    }
    bufferedWeight += parcel.weight;
    parcel.meter.accept(into.writerIndex() - start);
    if (into.readableBytes() >= FULL_BUFFER_BYTES) {
      handOver();
    }
  }

  private void flush() {
    handOver();
    channel.flush();
  }

  private void handOver() {
    ByteBuf bytes = buffer;
    if (bytes == null) {
      return;
    }
    int length = bytes.readableBytes();
    shrinkBacklog.accept(bufferedWeight - length);
    buffer = null;
    bufferedWeight = 0;
    channel
        .write(bytes)
        .addListener(
            written -> {
              if (written.isSuccess()) {

                shrinkBacklog.accept(length);
              } else {
                fail.accept(written.cause());
              }
            });
  }
}
