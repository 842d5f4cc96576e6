package dev.sluice.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A client that sends just the bytes that a test gives it. */
final class Wire implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("content-length: (\\d+)");

  final Socket socket = new Socket();
  private final InputStream in;

  Wire(Site site) throws IOException {
    socket.setReceiveBufferSize(8 << 10);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Site.PATIENCE.toMillis());
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), site.port()));
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Sends a request's head. */
  Wire head(String methodAndTarget, String... headers) throws IOException {
    String more = Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining());
    String host = more.contains("Host:") ? "" : "Host: localhost\r\n";
    return send(methodAndTarget + " HTTP/1.1\r\n" + host + more + "\r\n");
  }

  Wire send(String text) throws IOException {
    return send(text.getBytes(UTF_8));
  }

  Wire send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  /** Sends a body in chunks of random sizes, and its end. */
  Wire sendChunked(String ascii, SplittableRandom random) throws IOException {
    for (int from = 0, to; from < ascii.length(); from = to) {
      to = Math.min(ascii.length(), from + 1 + random.nextInt(1 << random.nextInt(18)));
      send(Integer.toHexString(to - from) + "\r\n" + ascii.substring(from, to) + "\r\n");
    }
    return send("0\r\n\r\n");
  }

  /** Reads a head, and the body if the head gives its length. */
  String answer() throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException("the connection closed after: " + head);
      }
      head.append((char) next);
    }
    Matcher length = LENGTH.matcher(head);
    int bytes = length.find() ? Integer.parseInt(length.group(1)) : 0;
    return head + new String(in.readNBytes(bytes), UTF_8);
  }

  /** Reads until the broker closes. */
  byte[] rest() throws IOException {
    return in.readAllBytes();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
