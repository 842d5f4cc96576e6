package dev.sluice.benchmarks.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.rig.Rig;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * Just enough of MQTT 3.1.1 to load a broker. It allocates nothing for a message, and has no
 * thread, since a library's client would take more of the two cores than either broker does.
 */
abstract class Client implements AutoCloseable {
  static final int CONNECT = 1;
  static final int CONNACK = 2;
  static final int PUBLISH = 3;
  static final int PUBACK = 4;
  static final int SUBSCRIBE = 8;
  static final int SUBACK = 9;

  final ByteBuffer out;
  private final ByteBuffer in;
  private final SocketChannel socket = SocketChannel.open();
  private final SelectionKey key;

  /** Starts to connect, with no keep-alive. */
  Client(Selector selector, int port, String id, boolean clean, int bufferBytes)
      throws IOException {
    in = ByteBuffer.allocateDirect(bufferBytes);
    out = ByteBuffer.allocateDirect(bufferBytes);
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    socket.connect(new InetSocketAddress(Rig.HOST, port));
    key = socket.register(selector, SelectionKey.OP_CONNECT | SelectionKey.OP_WRITE, this);
    ByteBuffer body = putText(ByteBuffer.allocate(bufferBytes), "MQTT");
    putText(body.put((byte) 4).put((byte) (clean ? 2 : 0)).putShort((short) 0), id);
    putPacket(out, CONNECT << 4, body);
  }

  /** Takes a packet, whose body lies between the buffer's position and its limit. */
  abstract void onPacket(int type, ByteBuffer body);

  /** Appends a packet whose body has just been written. */
  static ByteBuffer putPacket(ByteBuffer to, int firstByte, ByteBuffer body) {
    to.put((byte) firstByte);
    int length = body.flip().remaining();
    for (; length > 0x7F; length >>= 7) {
      to.put((byte) (length | 0x80));
    }
    return to.put((byte) length).put(body);
  }

  static ByteBuffer putText(ByteBuffer to, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return to.putShort((short) bytes.length).put(bytes);
  }

  /** Queues a SUBSCRIBE. */
  final void subscribe(String filter, int qos) {
    ByteBuffer body = ByteBuffer.allocate(out.capacity()).putShort((short) 1);
    putPacket(out, SUBSCRIBE << 4 | 2, putText(body, filter).put((byte) qos));
  }

  /** Throws unless a CONNACK or a SUBACK says yes. */
  static void requireAccepted(int type, ByteBuffer body) {
    int code = body.get(body.limit() - 1);
    if (type == CONNACK ? code != 0 : code < 0) {
      throw new IllegalStateException("the broker refused, with code " + (code & 0xFF));
    }
  }

  /** Reads what has come, and writes what that has led to. */
  final void serve() throws IOException {
    if (!socket.finishConnect()) {
      return;
    } else if (key.isReadable()) {
      if (socket.read(in) < 0) {
        throw new EOFException("the broker closed a connection");
      }
      in.flip();
      while (takePacket()) {}
      in.compact();
    }
    flush();
  }

  final void flush() throws IOException {
    if (out.position() > 0) {
      socket.write(out.flip());
      out.compact();
    }
    key.interestOps(SelectionKey.OP_READ | (out.position() > 0 ? SelectionKey.OP_WRITE : 0));
  }

  @Override
  public final void close() throws IOException {
    socket.close();
  }

  /** Every packet here is shorter than 16 kB, so its length has one byte or two. */
  private boolean takePacket() {
    int start = in.position();
    int limit = in.limit();
    if (limit - start < 4) {
      return false;
    }
    int low = in.get(start + 1);
    int body = start + (low < 0 ? 3 : 2);
    int end = body + (low < 0 ? (low & 0x7F) | in.get(start + 2) << 7 : low);
    if (end > limit) {
      return false;
    }
    onPacket((in.get(start) & 0xFF) >> 4, in.limit(end).position(body));
    in.limit(limit).position(end);
    return true;
  }
}
