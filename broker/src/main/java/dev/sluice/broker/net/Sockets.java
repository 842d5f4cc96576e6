package dev.sluice.broker.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.regex.Pattern;

/** One of Netty's ways to reach the system's sockets. */
record Sockets(
    IoHandlerFactory handlers,
    ChannelFactory<ServerChannel> servers,
    ChannelFactory<SocketChannel> clients) {
  private static final int UNSENT_BYTES = 16 << 10;
  private static final int SEND_BUFFER_BYTES = 128 << 10;

  /** What Netty puts round the system's own words: the call, its error number, the address. */
  private static final Pattern DECORATION =
      Pattern.compile("^\\w+\\(\\.\\.\\) failed[^:]*: |: \\S*/\\S+:\\d+$");

  static Sockets best() {
    return Epoll.isAvailable()
        ? new Sockets(SteadyEpoll.factory(), EpollServerSocketChannel::new, EpollSocketChannel::new)
        : portable();
  }

  static Sockets portable() {
    return new Sockets(
        NioIoHandler.newFactory(), NioServerSocketChannel::new, NioSocketChannel::new);
  }

  /**
   * Keeps the kernel from queueing megabytes for a slow link, where an alarm could not overtake
   * them. Linux can cap the unsent bytes alone; elsewhere the cap includes those in flight. Any
   * thread may ask, but only the channel's can tell that it will not close meanwhile.
   */
  static void keepBacklogShort(Channel channel) {
    if (!channel.eventLoop().inEventLoop()) {
      CoreLoop.on(channel.eventLoop(), () -> keepBacklogShort(channel));
    } else if (!channel.isOpen()) {
      return;
    } else if (channel instanceof EpollSocketChannel epoll) {
      epoll.config().setTcpNotSentLowAt(UNSENT_BYTES);
    } else {
      channel.config().setOption(ChannelOption.SO_SNDBUF, SEND_BUFFER_BYTES);
    }
  }

  /** Says what went wrong with a socket, in the same words whichever way it was reached. */
  static String describe(Throwable failure) {
    String message = failure.getMessage();
    if (failure instanceof TlsFaults.Fault) {
      return String.valueOf(message);
    }
    return message == null
        ? "the connection was closed"
        : DECORATION.matcher(message).replaceAll("").toLowerCase(Locale.ROOT);
  }

  static String remote(Channel channel) {
    return channel.remoteAddress() instanceof InetSocketAddress remote
        ? NetUtil.toSocketAddressString(remote.getHostString(), remote.getPort())
        : "?";
  }
}
