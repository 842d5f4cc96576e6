package dev.sluice.broker.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A client that sends and expects exact bytes, written as the standard draws them: hex digits,
 * {@code 'text'} with its two bytes of length, {@code <text>} without, and braces round whatever a
 * variable byte integer gives the length of.
 */
final class Raw implements AutoCloseable {
  private static final Pattern TOKEN = Pattern.compile("'([^']*)'|<([^>]*)>|[{}]|\\p{XDigit}+");
  private static final HexFormat HEX = HexFormat.ofDelimiter(" ");
  private static final int PATIENCE_MILLIS = 60_000;

  final Socket socket = new Socket();
  boolean isVersion5;
  private final DataInputStream in;

  Raw(InetSocketAddress address) throws IOException {
    socket.setSoTimeout(PATIENCE_MILLIS);
    socket.setTcpNoDelay(true);
    socket.connect(address);
    in = new DataInputStream(socket.getInputStream());
  }

  static byte[] bytes(String notation) {
    return group(TOKEN.matcher(notation));
  }

  private static byte[] group(Matcher tokens) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    while (tokens.find() && !tokens.group().equals("}")) {
      if (tokens.group().equals("{")) {
        byte[] inner = group(tokens);
        int rest = inner.length;
        for (; rest > 127; rest /= 128) {
          out.write(rest % 128 + 128);
        }
        out.write(rest);
        out.writeBytes(inner);
      } else if (tokens.group(1) != null) {
        byte[] text = tokens.group(1).getBytes(UTF_8);
        out.write(text.length >> 8);
        out.write(text.length);
        out.writeBytes(text);
      } else if (tokens.group(2) != null) {
        out.writeBytes(tokens.group(2).getBytes(UTF_8));
      } else {
        out.writeBytes(HexFormat.of().parseHex(tokens.group()));
      }
    }
    return out.toByteArray();
  }

  Raw send(String notation) {
    return send(bytes(notation));
  }

  Raw send(byte[] bytes) {
    try {
      socket.getOutputStream().write(bytes);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads exactly these bytes. */
  Raw expect(String notation) throws IOException {
    byte[] wanted = bytes(notation);
    assertThat(HEX.formatHex(in.readNBytes(wanted.length)))
        .as(notation)
        .isEqualTo(HEX.formatHex(wanted));
    return this;
  }

  /** Reads a packet that starts with this byte, and returns what follows its fixed header. */
  byte[] body(int firstByte) throws IOException {
    assertThat(in.read()).as("a packet's first byte").isEqualTo(firstByte);
    int length = 0;
    for (int shift = 0, digit = 128; digit >= 128; shift += 7) {
      digit = in.readUnsignedByte();
      length |= (digit & 127) << shift;
    }
    return in.readNBytes(length);
  }

  /** Shows that nothing more is coming: a SUBSCRIBE or an UNSUBSCRIBE waits for all before it. */
  Raw expectNothing() throws IOException {
    send(isVersion5 ? "a2 { 7fff 00 'none' }" : "a2 { 7fff 'none' }").body(0xB0);
    return send("c0 00").expect("d0 00");
  }

  void expectClosed() throws IOException {
    assertThat(HEX.formatHex(in.readAllBytes())).as("the last bytes").isEmpty();
  }

  /** Reads a DISCONNECT with this reason, and then the end. */
  void expectDisconnect(int reason) throws IOException {
    assertThat(body(0xE0)[0]).as("the reason").isEqualTo((byte) reason);
    expectClosed();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
