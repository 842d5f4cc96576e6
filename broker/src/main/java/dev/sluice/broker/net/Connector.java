package dev.sluice.broker.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Opens TCP connections to a host, without making a loop wait for its name to be looked up. */
final class Connector {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);

  private final Sockets sockets;
  private final CoreLoop loop;
  private final BooleanSupplier isStopping;
  private final Executor resolver =
      Executors.newCachedThreadPool(new DefaultThreadFactory("sluice-resolver", true));

  Connector(Sockets sockets, CoreLoop loop, BooleanSupplier isStopping) {
    this.sockets = sockets;
    this.loop = loop;
    this.isStopping = isStopping;
  }

  /**
   * Tries each of a host's addresses in turn. Success is told on the channel's thread, and failure
   * on the loop.
   */
  void lookUp(
      String host,
      int port,
      EventLoopGroup group,
      BiConsumer<SocketChannel, InetSocketAddress> onConnected,
      Consumer<String> onFailed) {
    Consumer<String> fail = reason -> loop.execute(() -> onFailed.accept(reason));
    resolver.execute(
        () -> {
          try {
            connect(List.of(InetAddress.getAllByName(host)), port, group, onConnected, fail);
          } catch (UnknownHostException e) {
            fail.accept("unknown host " + host);
          } catch (IllegalArgumentException e) {
            fail.accept(Sockets.describe(e));
          }
        });
  }

  private void connect(
      List<InetAddress> candidates,
      int port,
      EventLoopGroup group,
      BiConsumer<SocketChannel, InetSocketAddress> onConnected,
      Consumer<String> fail) {
    if (isStopping.getAsBoolean()) {
      fail.accept("the broker is stopping");
      return;
    }
    InetSocketAddress address = new InetSocketAddress(candidates.get(0), port);
    ChannelFuture attempt =
        new Bootstrap()
            .group(group)
            .channelFactory(sockets.clients())
            .disableResolver()
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) CONNECT_LIMIT.toMillis())
            .option(ChannelOption.AUTO_READ, false)
            .handler(new ChannelInboundHandlerAdapter())
            .connect(address);
    attempt.addListener(
        outcome -> {
          Throwable failure = outcome.cause();
          if (failure == null) {
            try {
              onConnected.accept((SocketChannel) attempt.channel(), address);
              return;
            } catch (ChannelException hungUp) {
              // A proxy with nothing behind it accepts, and may have closed before this runs.
              var unused = attempt.channel().close();
              failure = new ClosedChannelException();
            }
          }
          if (candidates.size() > 1) {
            connect(candidates.subList(1, candidates.size()), port, group, onConnected, fail);
          } else {
            fail.accept(Sockets.describe(failure));
          }
        });
  }
}
