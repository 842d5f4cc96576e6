package dev.sluice.benchmarks.endurance;

import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Ping;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * Clients that greet a broker and then only ping it. They are bare sockets on one thread, since the
 * SDK would take three threads for each.
 */
final class IdleClients implements AutoCloseable {
  private static final Message HELLO = Message.of(Frame.newBuilder().setHello(Protocol.hello()));
  private static final Message PING =
      Message.of(Frame.newBuilder().setPing(Ping.getDefaultInstance()));

  private final Queue<SocketChannel> sockets = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> pinging;

  IdleClients() {
    long seconds = Protocol.PING_INTERVAL.toSeconds();
    pinging = thread.scheduleAtFixedRate(this::pingAll, seconds, seconds, TimeUnit.SECONDS);
  }

  /** Adds clients, each of which the broker has accepted. */
  void connect(int port, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      SocketChannel socket = SocketChannel.open(new InetSocketAddress(Rig.HOST, port));
      socket.write(new FrameWriter(Effort.FAST).encode(HELLO));
      Message answer = new FrameReader().read(socket.socket().getInputStream());
      if (answer == null || answer.frame().hasRefused()) {
        socket.close();
        throw new IllegalStateException("client " + i + " was refused: " + answer);
      }
      socket.configureBlocking(false);
      sockets.add(socket);
    }
  }

  /** Returns how many the broker has not hung up on. */
  int connected() {
    pingAll();
    return sockets.size();
  }

  private synchronized void pingAll() {
    ByteBuffer ping = new FrameWriter(Effort.FAST).encode(PING);
    ByteBuffer heard = ByteBuffer.allocate(1 << 10);
    sockets.removeIf(socket -> !exchange(socket, ping.duplicate(), heard));
  }

  private static boolean exchange(SocketChannel socket, ByteBuffer ping, ByteBuffer heard) {
    try {
      int read;
      do {
        read = socket.read(heard.clear());
      } while (read > 0);
      return read == 0 && socket.write(ping) > 0;
    } catch (IOException hungUp) {
      return false;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    pinging.cancel(false);
    thread.shutdown();
    for (SocketChannel socket : sockets) {
      socket.close();
    }
  }
}
