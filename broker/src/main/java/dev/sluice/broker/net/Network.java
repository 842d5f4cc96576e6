package dev.sluice.broker.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.broker.edge.Dialler;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.trust.BadCredentials;
import dev.sluice.broker.trust.Credentials;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A broker's threads and sockets.
 *
 * <p>There is an I/O thread for every two cores, and the first is also the core's {@link #loop}. On
 * a small machine no message changes thread; on a large one, encoding, compression and system calls
 * spread out. The first message each way on a connection must be a Hello or a Refused.
 */
public final class Network implements Dialler, AutoCloseable {
  private static final Duration HELLO_LIMIT = Duration.ofSeconds(30);

  /** Left to itself Netty's epoll takes one, so each of a crowd would wait a turn of the loop. */
  private static final int ACCEPTS_PER_POLL = 64;

  private final Sockets sockets;
  private final Duration helloLimit;
  private final UnfinishedFrames unfinished;
  private final EventLoopGroup threads;
  private final CoreLoop loop;
  private final Connector connector;
  private final ChannelGroup servers = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
  private final ChannelGroup doorChannels =
      new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;
  private volatile @Nullable Tls tls;

  /** Makes a network, whose threads keep the program alive until it is closed. */
  public Network() {
    this(
        Sockets.best(),
        Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
        HELLO_LIMIT,
        UnfinishedFrames.forThisHeap());
  }

  Network(Sockets sockets, int threadCount, Duration helloLimit, UnfinishedFrames unfinished) {
    this.unfinished = unfinished;
    this.sockets = sockets;
    this.helloLimit = helloLimit;
    threads =
        new MultiThreadIoEventLoopGroup(
            threadCount, new DefaultThreadFactory("sluice-loop"), sockets.handlers());
    loop = new CoreLoop(threads.next());
    connector = new Connector(sockets, loop, () -> closed);
  }

  /**
   * Returns the core's loop. A task that throws is logged; one that comes after close is dropped.
   */
  public Loop loop() {
    return loop;
  }

  /** Returns the way from the loop to a front door's channel. */
  public <T> Conveyor<T> conveyor(Channel channel, Conveyor.Owner<T> owner) {
    return new Conveyor<>(loop, channel, owner);
  }

  /** Returns the ceiling on long frames that are arriving, which front doors share. */
  public UnfinishedFrames unfinishedFrames() {
    return unfinished;
  }

  /**
   * Has every connection from now on use TLS, with these keys. Until this is first called, the
   * network keeps to loopback.
   *
   * @param verifiers where the other end's certificate is checked
   */
  public void secure(Credentials.Keys keys, Executor verifiers) {
    tls = new Tls(keys, verifiers);
  }

  /**
   * Accepts connections, and returns the address with the port that was taken. The function is
   * called on the loop. This method waits, so it must not be.
   *
   * @throws IOException if the address cannot be had; the message names it and the cause
   */
  public InetSocketAddress listen(
      InetSocketAddress address, Function<Transport, Transport.Listener> onAccepted)
      throws IOException {
    return bind(
        address,
        channel -> {
          secure(channel, PlainCaller.Reply.PEER);
          open(channel, channel.remoteAddress(), false, onAccepted);
        });
  }

  /**
   * Accepts connections for a front door, as {@link #listen} does for the broker's own protocol.
   * The door adds its handlers to the end of each channel's pipeline, on that channel's thread,
   * which may or may not be the loop. Channels that are open when the network closes are closed.
   */
  public InetSocketAddress serve(InetSocketAddress address, Consumer<SocketChannel> door)
      throws IOException {
    return servePlain(
        address,
        channel -> {
          secure(channel, PlainCaller.Reply.DOOR);
          door.accept(channel);
        });
  }

  /**
   * Serves without TLS even if the broker has credentials, where its operator has asked for that.
   */
  public InetSocketAddress servePlain(InetSocketAddress address, Consumer<SocketChannel> door)
      throws IOException {
    return bind(
        address,
        channel -> {
          channel.config().setTcpNoDelay(true).setKeepAlive(true);
          doorChannels.add(channel);
          door.accept(channel);
        });
  }

  private void secure(SocketChannel accepted, PlainCaller.Reply toPlain) {
    Tls current = tls;
    if (current != null) {
      current.accept(accepted, toPlain);
    }
  }

  /** Keeps the system from queueing megabytes for a door's client that reads slowly or never. */
  public static void keepBacklogShort(Channel channel) {
    Sockets.keepBacklogShort(channel);
  }

  private InetSocketAddress bind(InetSocketAddress address, Consumer<SocketChannel> onAccepted)
      throws IOException {
    requireOffLoop();
    String cannot =
        "cannot listen on "
            + NetUtil.toSocketAddressString(address.getHostString(), address.getPort());
    if (address.isUnresolved()) {
      throw new UnknownHostException(cannot + ": unknown host");
    } else if (!isAllowed(address.getAddress())) {
      throw new BadCredentials(
          cannot
              + " without credentials, since anyone could then read and publish; "
              + BadCredentials.CURE);
    }
    ChannelFuture bound =
        new ServerBootstrap()
            .group(threads)
            .channelFactory(sockets.servers())
            .option(ChannelOption.SO_REUSEADDR, true)
            .option(
                ChannelOption.RECVBUF_ALLOCATOR,
                new ServerChannelRecvByteBufAllocator()
                    .respectMaybeMoreData(false)
                    .maxMessagesPerRead(ACCEPTS_PER_POLL))
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    onAccepted.accept(channel);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(cannot + ": " + Sockets.describe(bound.cause()), bound.cause());
    }
    servers.add(bound.channel());
    int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    return new InetSocketAddress(address.getAddress(), port);
  }

  /** Looks the host up on a thread of its own, then tries each of its addresses in turn. */
  @Override
  public void dial(
      String host,
      int port,
      Function<Transport, Transport.Listener> onConnected,
      Consumer<String> onFailed) {
    connector.lookUp(
        host,
        port,
        threads,
        (channel, address) -> {
          Tls current = tls;
          if (current != null) {
            current.dial(channel, host, port);
          }
          if (isAllowed(address.getAddress())) {
            open(channel, address, true, onConnected);
          } else {
            var unused = channel.close();
            loop.execute(
                () ->
                    onFailed.accept(
                        "off loopback a link needs credentials; " + BadCredentials.CURE));
          }
        },
        onFailed);
  }

  /**
   * Connects to a server of another protocol, as {@link #dial} does to a broker. The channel runs
   * on the loop's own thread, has no handlers and is not yet reading. It is closed with the
   * network.
   */
  public void reach(
      String host, int port, Consumer<SocketChannel> onConnected, Consumer<String> onFailed) {
    connector.lookUp(
        host,
        port,
        loop.thread(),
        (channel, address) -> {
          channel.config().setTcpNoDelay(true);
          doorChannels.add(channel);
          loop.execute(() -> onConnected.accept(channel));
        },
        onFailed);
  }

  /** Says what went wrong with a socket, without Netty's decoration. */
  public static String describe(Throwable failure) {
    return Sockets.describe(failure);
  }

  /**
   * Stops listening, closes each connection as {@link Transport#close} does, and stops the threads.
   * It waits for all that, so it must not be called on the loop.
   */
  @Override
  public synchronized void close() {
    requireOffLoop();
    if (closed) {
      return;
    }
    closed = true;
    servers.close().awaitUninterruptibly();
    CompletableFuture<Void> told = new CompletableFuture<>();
    loop.execute(
        () -> {
          connections.forEach(Connection::close);
          loop.execute(() -> told.complete(null));
        });
    long lingerMillis = Outbound.LINGER.toMillis();
    told.completeOnTimeout(null, lingerMillis, MILLISECONDS).join();
    doorChannels.close().awaitUninterruptibly(lingerMillis);
    long deadline = System.nanoTime() + Outbound.LINGER.toNanos();
    connections.forEach(connection -> connection.awaitSocketClosed(deadline));
    threads.shutdownGracefully(0, lingerMillis, MILLISECONDS).awaitUninterruptibly(lingerMillis);
  }

  private boolean isAllowed(InetAddress address) {
    return tls != null || address.isLoopbackAddress();
  }

  private void open(
      SocketChannel channel,
      InetSocketAddress remote,
      boolean dialled,
      Function<Transport, Transport.Listener> onOpen) {
    // Keep-alive finds clients that vanished; unlike links, they may be silent for ever.
    channel.config().setTcpNoDelay(true).setKeepAlive(true).setAllowHalfClosure(true);
    String address = NetUtil.toSocketAddressString(remote.getHostString(), remote.getPort());
    Connection connection = new Connection(loop, channel, address, dialled, unfinished);
    connections.add(connection);
    channel.closeFuture().addListener(done -> connections.remove(connection));
    connection.start(onOpen, helloLimit);
  }

  private void requireOffLoop() {
    if (loop.isCurrent()) {
      throw new IllegalStateException("the loop cannot wait for itself");
    }
  }
}
