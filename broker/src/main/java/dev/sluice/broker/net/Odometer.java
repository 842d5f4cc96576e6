package dev.sluice.broker.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts a socket's bytes, in front of TLS. So budgets pay for what TLS adds, and a record that
 * takes a minute to cross a slow link is not taken for silence. Any thread may ask.
 */
final class Odometer extends ChannelDuplexHandler {
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();

  long bytesSent() {
    return sent.get();
  }

  long bytesReceived() {
    return received.get();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    received.addAndGet(((ByteBuf) bytes).readableBytes());
    context.fireChannelRead(bytes);
  }

  @Override
  public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
    int length = ((ByteBuf) bytes).readableBytes();
    context
        .write(bytes, promise.unvoid())
        .addListener(written -> sent.addAndGet(written.isSuccess() ? length : 0));
  }
}
