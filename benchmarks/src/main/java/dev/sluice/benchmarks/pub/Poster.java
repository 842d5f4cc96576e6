package dev.sluice.benchmarks.pub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.rig.Rig;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;

/** One keep-alive connection. A full HTTP client would take most of the cores that it shares. */
final class Poster implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Socket socket;
  private final OutputStream out;
  private final BufferedReader in;

  Poster(int port) throws IOException {
    socket = new Socket(Rig.HOST, port);
    socket.setTcpNoDelay(true);
    out = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
    in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
  }

  /** Sends a body, with a new idempotency key or none, and waits until it is stored. */
  void post(String target, boolean keyed, long length, InputStream body) throws IOException {
    String key = keyed ? "Idempotency-Key: " + ThreadLocalRandom.current().nextLong() + "\r\n" : "";
    String head = "POST " + target + " HTTP/1.1\r\nHost: " + Rig.HOST + "\r\n" + key;
    out.write((head + "Content-Length: " + length + "\r\n\r\n").getBytes(UTF_8));
    body.transferTo(out);
    out.flush();
    String status = in.readLine();
    String line = status;
    // Every answer's body is one line of JSON.
    while (line != null && !line.startsWith("{")) {
      line = in.readLine();
    }
    if (line == null || !status.startsWith("HTTP/1.1 200")) {
      throw new IOException("the POST failed: " + status + " " + line);
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
