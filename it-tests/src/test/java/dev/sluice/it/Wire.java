package dev.sluice.it;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A way to a port on loopback that a test can cut, or have lose a chosen MQTT packet. */
final class Wire implements AutoCloseable {
  enum Toward {
    SERVER,
    CLIENT
  }

  /** MQTT's packets, in the order of their codes. */
  enum Packet {
    RESERVED,
    CONNECT,
    CONNACK,
    PUBLISH,
    PUBACK,
    PUBREC,
    PUBREL,
    PUBCOMP,
    SUBSCRIBE,
    SUBACK,
    UNSUBSCRIBE,
    UNSUBACK,
    PINGREQ,
    PINGRESP,
    DISCONNECT,
    AUTH
  }

  record Loss(Packet packet, Toward toward) {}

  private final ServerSocket server;
  private final int target;
  private final boolean mqtt;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesToServer = new AtomicLong();
  private volatile @Nullable Loss due;
  private volatile boolean cut;

  private Wire(int target, boolean mqtt) {
    this.target = target;
    this.mqtt = mqtt;
    server = listen();
    inBackground(this::accept);
  }

  /** Returns a wire that carries any bytes. */
  static Wire to(String address) {
    return new Wire(Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)), false);
  }

  /** Returns a wire that carries MQTT over plain TCP, and so can {@link #lose} packets. */
  static Wire toMqtt(int port) {
    return new Wire(port, true);
  }

  static int freePort() {
    try (ServerSocket probe = listen()) {
      return probe.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int port() {
    return server.getLocalPort();
  }

  String address() {
    return "127.0.0.1:" + port();
  }

  long bytesToServer() {
    return bytesToServer.get();
  }

  /** Loses the next such packet, and all that follows it that way on the same connection. */
  void lose(Loss loss) {
    due = loss;
  }

  void awaitLoss() {
    Run.await("the wire to lose " + due, () -> due == null);
  }

  /** Ends its connections, and hangs up on new ones until it is mended. */
  void cut() {
    cut = true;
    sockets.forEach(this::end);
  }

  void mend() {
    cut = false;
  }

  @Override
  public void close() {
    cut();
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ServerSocket listen() {
    try {
      return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() {
    while (!server.isClosed()) {
      try {
        join(server.accept());
      } catch (IOException closedOrNobodyBehind) {
        // A client that was hung up on tries again.
      }
    }
  }

  private void join(Socket client) throws IOException {
    sockets.add(client);
    try {
      if (cut) {
        throw new IOException("the wire is cut");
      }
      Socket behind = new Socket(InetAddress.getLoopbackAddress(), target);
      sockets.add(behind);
      inBackground(() -> carry(client, behind, Toward.SERVER));
      inBackground(() -> carry(behind, client, Toward.CLIENT));
    } catch (IOException e) {
      end(client);
      throw e;
    }
  }

  private void carry(Socket from, Socket to, Toward toward) {
    try {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      for (byte[] bytes = next(in); bytes.length > 0; bytes = next(in)) {
        Loss loss = due;
        if (loss != null
            && loss.toward == toward
            && loss.packet == Packet.values()[(bytes[0] & 0xF0) >> 4]) {
          due = null;
          in.transferTo(OutputStream.nullOutputStream());
          break;
        }
        bytesToServer.addAndGet(toward == Toward.SERVER ? bytes.length : 0);
        to.getOutputStream().write(bytes);
      }
    } catch (IOException ended) {
      // Either end may go at any time, and takes the other with it.
    }
    end(from);
    end(to);
  }

  private byte[] next(InputStream in) throws IOException {
    return mqtt ? packet(in) : some(in);
  }

  private static byte[] some(InputStream in) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int first = in.read();
    if (first >= 0) {
      bytes.write(first);
      bytes.write(in.readNBytes(in.available()));
    }
    return bytes.toByteArray();
  }

  /** Reads one whole MQTT packet. */
  static byte[] packet(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(in.readByte());
    int length = 0;
    for (int shift = 0, digit = 0x80; digit >= 0x80; shift += 7) {
      digit = in.readUnsignedByte();
      bytes.write(digit);
      length |= (digit & 0x7F) << shift;
    }
    bytes.write(in.readNBytes(length));
    return bytes.toByteArray();
  }

  private void end(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "wire");
    thread.setDaemon(true);
    thread.start();
  }
}
