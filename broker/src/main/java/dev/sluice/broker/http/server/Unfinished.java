package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;

/**
 * Counts the bytes that a channel's decoders hold of a head or a message, and raises a {@link
 * Problem} if the {@link Room} cannot hold them. It stands before the decoders.
 */
public final class Unfinished extends ChannelInboundHandlerAdapter {
  private final Room room;
  private long bytes;
  private long takenBytes;

  Unfinished(Room room) {
    this.room = room;
  }

  /** Returns whether anything has come since the last {@link #finish}. */
  public boolean hasBegun() {
    return bytes > 0;
  }

  /** Learns that what was begun is whole, and returns whether it was large. */
  public boolean finish() {
    boolean large = bytes > Room.FREE_BYTES && takenBytes > 0;
    room.take(-takenBytes);
    takenBytes = 0;
    bytes = 0;
    return large;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    bytes += ((ByteBuf) message).readableBytes();
    context.fireChannelRead(message);
    if (bytes > Room.FREE_BYTES && context.channel().isOpen()) {
      room.take(bytes - takenBytes);
      takenBytes = bytes;
      if (room.isFull()) {
        context.fireExceptionCaught(
            new Problem(SERVICE_UNAVAILABLE, "too many large requests are arriving; try again"));
      }
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    finish();
  }
}
