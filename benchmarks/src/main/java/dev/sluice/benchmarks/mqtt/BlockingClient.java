package dev.sluice.benchmarks.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Optional;

/** An MQTT 3.1.1 client that either publishes or subscribes, on any socket, so also over TLS. */
public final class BlockingClient implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int MAX_IN_FLIGHT = 4096;
  private static final int LEVEL = 4;
  private static final int CLEAN_SESSION = 0x02;
  private static final int NAME_AND_PASSWORD = 0xC0;
  private static final int QOS_1 = 0x02;

  private final Socket socket;
  private final DataOutputStream out;
  private final Buffered buffered;
  private final DataInputStream in;
  private int published;
  private int acknowledged;

  /** Takes over a socket, and returns once the broker has let it in. */
  public BlockingClient(Socket socket, Optional<String> token) throws IOException {
    this.socket = socket;
    this.out =
        new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES));
    this.buffered = new Buffered(socket.getInputStream());
    this.in = new DataInputStream(buffered);
    socket.setTcpNoDelay(true);
    ByteBuffer body = Client.putText(ByteBuffer.allocate(BUFFER_BYTES), "MQTT").put((byte) LEVEL);
    body.put((byte) (CLEAN_SESSION | (token.isPresent() ? NAME_AND_PASSWORD : 0)));
    Client.putText(body.putShort((short) 0), "");
    token.ifPresent(secret -> Client.putText(Client.putText(body, "client"), secret));
    ask(Client.CONNECT << 4, body, Client.CONNACK);
  }

  /** Queues a message at QoS 1, and waits only if too many are unacknowledged. */
  public void publish(String topic, ByteBuffer payload) throws IOException {
    if (published - acknowledged == MAX_IN_FLIGHT) {
      awaitAcknowledged(acknowledged + MAX_IN_FLIGHT / 4);
    }
    byte[] name = topic.getBytes(UTF_8);
    writeHead(Client.PUBLISH << 4 | QOS_1, 2 * Short.BYTES + name.length + payload.remaining());
    out.writeShort(name.length);
    out.write(name);
    out.writeShort(1 + published++ % MAX_IN_FLIGHT);
    out.write(payload.array(), payload.arrayOffset() + payload.position(), payload.remaining());
  }

  /** Returns once every message has been acknowledged. */
  public void flush() throws IOException {
    awaitAcknowledged(published);
  }

  /** Subscribes at QoS 0, and waits for the answer, before which no message may come. */
  public void subscribe(String filter) throws IOException {
    ByteBuffer body = ByteBuffer.allocate(BUFFER_BYTES).putShort((short) 1);
    ask(Client.SUBSCRIBE << 4 | QOS_1, Client.putText(body, filter).put((byte) 0), Client.SUBACK);
  }

  /** Returns the payloads that come from now on, each with a line feed after it. */
  public InputStream payloadLines() {
    return new PayloadLines();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private void awaitAcknowledged(int count) throws IOException {
    out.flush();
    for (; acknowledged < count; acknowledged++) {
      in.skipNBytes(readHead(Client.PUBACK));
    }
  }

  private void ask(int firstByte, ByteBuffer body, int answerType) throws IOException {
    writeHead(firstByte, body.position());
    out.write(body.array(), body.arrayOffset(), body.position());
    out.flush();
    Client.requireAccepted(answerType, ByteBuffer.wrap(in.readNBytes(readHead(answerType))));
  }

  private void writeHead(int firstByte, int bodyBytes) throws IOException {
    out.write(firstByte);
    int rest = bodyBytes;
    for (; rest > 0x7F; rest >>= 7) {
      out.write(rest | 0x80);
    }
    out.write(rest);
  }

  /** Returns the length of the next packet's body. */
  private int readHead(int expectedType) throws IOException {
    int type = in.readUnsignedByte() >> 4;
    if (type != expectedType) {
      throw new IOException("a packet of type %d came, not %d".formatted(type, expectedType));
    }
    int length = 0;
    for (int shift = 0, next = 0x80; next > 0x7F; shift += 7) {
      next = in.readUnsignedByte();
      length |= (next & 0x7F) << shift;
    }
    return length;
  }

  /** Tells what it holds without asking the system, as {@code available} does. */
  private static final class Buffered extends BufferedInputStream {
    Buffered(InputStream source) {
      super(source, BUFFER_BYTES);
    }

    boolean isEmpty() {
      return pos == count;
    }
  }

  private final class PayloadLines extends InputStream {
    /** Of the current line, its line feed included. */
    private int leftBytes;

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] to, int offset, int length) throws IOException {
      int filled = 0;
      while (filled < length && (filled == 0 || leftBytes > 0 || !buffered.isEmpty())) {
        if (leftBytes == 0) {
          int bodyBytes = readHead(Client.PUBLISH);
          int topicBytes = in.readUnsignedShort();
          in.skipNBytes(topicBytes);
          leftBytes = bodyBytes - Short.BYTES - topicBytes + 1;
        }
        int taken = Math.min(leftBytes - 1, length - filled);
        in.readFully(to, offset + filled, taken);
        filled += taken;
        leftBytes -= taken;
        if (leftBytes == 1 && filled < length) {
          to[offset + filled++] = '\n';
          leftBytes = 0;
        }
      }
      return filled;
    }
  }
}
