package dev.sluice.benchmarks.rig;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Relays TCP connections, and counts the bytes that they carry, both ways together. */
public final class Meter {
  private static final Duration QUIET = Duration.ofMillis(300);

  private final AtomicLong bytes = new AtomicLong();
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final Rig rig;
  private volatile boolean cut;

  /** Makes a meter whose relays end with the rig. */
  public Meter(Rig rig) {
    this.rig = rig;
  }

  /** Returns a port that leads through this meter to another. */
  public int relayTo(int port) throws IOException {
    ServerSocket entrance =
        rig.own(new ServerSocket(Rig.freePort(), 0, InetAddress.getLoopbackAddress()));
    untilClosed(
        entrance,
        () -> {
          while (true) {
            Socket near = entrance.accept();
            untilClosed(near, () -> connect(near, port));
          }
        });
    return entrance.getLocalPort();
  }

  /** Returns the count once the relays have fallen quiet, so that it includes any stragglers. */
  public long settledBytes() throws Exception {
    Rig.await(
        "the links to fall quiet",
        () -> {
          long before = bytes.get();
          Thread.sleep(QUIET.toMillis());
          return bytes.get() == before;
        });
    return bytes.get();
  }

  /** Hangs up on every connection, and on new ones until {@link #mend}. */
  public void cut() throws IOException {
    cut = true;
    for (Socket socket : open) {
      socket.close();
    }
  }

  /** Relays new connections again. */
  public void mend() {
    cut = false;
  }

  private void connect(Socket near, int port) throws IOException {
    open.add(near);
    try {
      if (!cut) {
        try (Socket far = new Socket(InetAddress.getLoopbackAddress(), port)) {
          untilClosed(near, () -> pump(far, near));
          pump(near, far);
        }
      }
    } finally {
      open.remove(near);
    }
  }

  private void pump(Socket from, Socket to) throws IOException {
    to.setTcpNoDelay(true);
    byte[] buffer = new byte[64 << 10];
    for (int n; (n = from.getInputStream().read(buffer)) > 0; ) {
      bytes.addAndGet(n);
      to.getOutputStream().write(buffer, 0, n);
    }
  }

  private static void untilClosed(AutoCloseable socket, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try (socket) {
                work.run();
              } catch (Exception ended) {
                // An end that hangs up is passed on to the other, by closing.
              }
            },
            "meter");
    thread.setDaemon(true);
    thread.start();
  }

  private interface Work {
    void run() throws IOException;
  }
}
