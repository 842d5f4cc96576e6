package dev.sluice.broker.simulation;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntConsumer;

/** One end of a simulated TCP connection. Messages cross it as bytes, through the real codec. */
final class Socket implements Transport {
  private static final int HIGH_WATER_BYTES = 16 << 10;

  private final Timeline timeline;
  private final Life life;
  private final Cable cable;
  private final boolean dialled;
  private final FrameWriter writer;
  private final FrameReader reader = new FrameReader();
  private final Deque<ByteBuffer> unread = new ArrayDeque<>();
  private Socket other;
  private Listener listener;
  private long lastArrivalNanos;
  private long queuedBytes;
  private long bytesSent;
  private long bytesReceived;
  private boolean reading = true;
  private boolean lostBytes;
  private boolean closed;

  private Socket(Timeline timeline, Life life, Cable cable, boolean dialled, Effort effort) {
    this.timeline = timeline;
    this.life = life;
    this.cable = cable;
    this.dialled = dialled;
    this.writer = new FrameWriter(effort);
    life.sockets.add(this);
    cable.sockets.add(this);
  }

  /** One side of a connection: its process, and what that does with a new socket. */
  record End(Life life, Function<Transport, Listener> accept) {}

  static void connect(Timeline timeline, Cable cable, Effort effort, End dialling, End dialled) {
    Socket near = new Socket(timeline, dialling.life, cable, false, effort);
    Socket far = new Socket(timeline, dialled.life, cable, true, effort);
    near.other = far;
    far.other = near;
    far.listener = dialled.accept.apply(far);
    near.listener = dialling.accept.apply(near);
  }

  /** Returns the bytes that this end has sent and the other has not read. */
  long queuedBytes() {
    return queuedBytes;
  }

  @Override
  public void send(Message message, IntConsumer meter) {
    if (closed) {
      return;
    }
    cable.wiretap.accept(other.life.certificate, message);
    ByteBuffer view = writer.encode(cable.rewrite.apply(message));
    ByteBuffer frame = ByteBuffer.allocate(view.remaining()).put(view).flip();
    int size = frame.remaining();
    meter.accept(size);
    queuedBytes += size;
    transmit(
        size,
        () -> {
          cable.bytes += size;
          other.unread.add(frame);
          other.read();
        });
  }

  private void transmit(int size, Runnable arrive) {
    long earliest = Math.max(timeline.nanos() + cable.latencyNanos, cable.stalledUntilNanos);
    lastArrivalNanos = Math.max(lastArrivalNanos, earliest) + size * cable.nanosPerByte;
    timeline.after(
        lastArrivalNanos - timeline.nanos(),
        () -> {
          lostBytes |= dialled ? cable.swallowsInward : cable.swallowsOutward;
          if (lostBytes) {
            return;
          } else if (other.closed && size > 0) {
            other.transmit(0, () -> onClosed("reset by the other end"));
          } else {
            arrive.run();
          }
        });
  }

  private void read() {
    while (reading && !closed && !unread.isEmpty()) {
      ByteBuffer frame = unread.remove();
      int size = frame.remaining();
      bytesReceived += size;
      other.onRead(size);
      listener.onMessage(reader.read(frame), size);
    }
  }

  private void onRead(int size) {
    boolean wasWritable = isWritable();
    queuedBytes -= size;
    bytesSent += size;
    if (!wasWritable && isWritable()) {
      life.execute(
          () -> {
            if (!closed) {
              listener.onWritable();
            }
          });
    }
  }

  @Override
  public boolean isWritable() {
    return queuedBytes < HIGH_WATER_BYTES;
  }

  @Override
  public void setReading(boolean reading) {
    this.reading = reading;
    life.execute(this::read);
  }

  @Override
  public long bytesSent() {
    return bytesSent;
  }

  @Override
  public long bytesReceived() {
    return bytesReceived;
  }

  @Override
  public Optional<Identity> identity() {
    return Optional.ofNullable(other.life.certificate);
  }

  @Override
  public String address() {
    return "simulated";
  }

  @Override
  public void close() {
    if (!closed) {
      transmit(0, () -> other.onClosed("closed by the other end"));
      onClosed("closed");
    }
  }

  void abandon(boolean goodbye) {
    if (goodbye) {
      close();
    } else {
      onClosed("killed");
    }
  }

  void onClosed(String reason) {
    if (!closed) {
      closed = true;
      life.sockets.remove(this);
      cable.sockets.remove(this);
      life.execute(() -> listener.onClosed(reason));
    }
  }
}
