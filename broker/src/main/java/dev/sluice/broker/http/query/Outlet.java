package dev.sluice.broker.http.query;

import dev.sluice.broker.http.server.Problem;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;

/** Where an answer goes. */
public interface Outlet {
  /** Returns the connection, which is closed if its reader must be dropped. */
  Channel channel();

  /** The query is good, and something is about to be written. */
  void begin();

  /** The query is refused. Nothing has been written, or will be. */
  void refuse(Problem problem);

  /** Takes over some bytes. The future completes once the system has taken them. */
  ChannelFuture write(ByteBuf bytes);

  /** Nothing more will be written. The answer is whole, or has ended in a problem. */
  void end(boolean whole);
}
