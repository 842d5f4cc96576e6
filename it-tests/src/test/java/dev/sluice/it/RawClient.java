package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.Address;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** A client without the SDK, and so without its checks and its threads. */
final class RawClient implements Closeable {
  private static final int PATIENCE_MILLIS = 90_000;

  private final Socket socket;
  private final FrameReader reader = new FrameReader();
  private final FrameWriter writer = new FrameWriter(Effort.FAST);

  RawClient(Site site) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), Address.toDial(site.address()).port());
    socket.setSoTimeout(PATIENCE_MILLIS);
  }

  /** Says Hello, and returns the answer. */
  Frame greet() throws IOException {
    send(Frame.newBuilder().setHello(Protocol.hello()));
    return next();
  }

  void send(Frame.Builder frame, Batch... batches) throws IOException {
    writer.write(Message.of(frame, batches), socket.getOutputStream());
  }

  void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  /** Returns the next frame that is no ping. */
  Frame next() throws IOException {
    Frame frame = reader.read(socket.getInputStream()).frame();
    return frame.hasPing() ? next() : frame;
  }

  /** Subscribes, and reads until that is in force. */
  void subscribe(String sql) throws IOException {
    send(
        Frame.newBuilder().setSubscribe(Subscribe.newBuilder().setSubscription(1).addQueries(sql)));
    for (Frame frame = next(); !frame.hasInForce(); frame = next()) {
      assertThat(frame.hasRejected()).as("%s", frame).isFalse();
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
