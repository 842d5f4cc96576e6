package dev.sluice.broker.front;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Message;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One end of a connection in memory. Messages cross as they are, unencoded, in a later task of the
 * loop, and count by their weight. Both ends are used on the loop.
 */
public final class Pipe implements Transport {
  private static final Logger LOG = LoggerFactory.getLogger(Pipe.class);

  /** Past this weight of messages that the other end has not taken, an end is not writable. */
  static final int BACKLOG_BYTES = 64 << 10;

  private record Parcel(Message message, int weight) {}

  private final Loop loop;
  private final String address;
  private final Pipe other;
  private final Queue<Parcel> inbox = new ArrayDeque<>();
  private @Nullable Listener listener;
  private long bytesSent;
  private long bytesReceived;
  private boolean reading = true;
  private boolean writable = true;
  private boolean deliveryIsDue;
  private boolean closed;

  /** Makes both ends. Each must be given a listener before the loop's next task. */
  public Pipe(Loop loop, String address) {
    this.loop = loop;
    this.address = address;
    this.other = new Pipe(this);
  }

  private Pipe(Pipe other) {
    this.loop = other.loop;
    this.address = other.address;
    this.other = other;
  }

  /** Returns the end that gets what this one sends. */
  public Pipe otherEnd() {
    return other;
  }

  public void setListener(Listener listener) {
    this.listener = listener;
  }

  @Override
  public void send(Message message, IntConsumer meter) {
    if (closed) {
      return;
    }
    int weight = (int) message.weight();
    meter.accept(weight);
    bytesSent += weight;
    writable &= backlogBytes() <= BACKLOG_BYTES;
    other.inbox.add(new Parcel(message, weight));
    other.deliverSoon();
  }

  @Override
  public boolean isWritable() {
    return writable;
  }

  @Override
  public void setReading(boolean reading) {
    this.reading = reading;
    deliverSoon();
  }

  @Override
  public boolean isInProcess() {
    return true;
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
  public String address() {
    return address;
  }

  /** The other end still gets all that this one has sent, whether or not it is reading. */
  @Override
  public void close() {
    close("the connection was closed");
  }

  private void close(String reason) {
    if (closed) {
      return;
    }
    closed = true;
    other.closed = true;
    inbox.clear();
    loop.execute(() -> requireNonNull(listener).onClosed(reason));
    loop.execute(
        () -> {
          other.deliver();
          requireNonNull(other.listener).onClosed(reason);
        });
  }

  private long backlogBytes() {
    return bytesSent - other.bytesReceived;
  }

  private void deliverSoon() {
    if (reading && !deliveryIsDue && !(inbox.isEmpty() && other.writable)) {
      deliveryIsDue = true;
      loop.execute(this::deliver);
    }
  }

  /** If a listener throws, this connection pays, and no other. */
  private void deliver() {
    deliveryIsDue = false;
    try {
      for (Parcel parcel; (reading || closed) && (parcel = inbox.poll()) != null; ) {
        bytesReceived += parcel.weight();
        requireNonNull(listener).onMessage(parcel.message(), parcel.weight());
      }
      if (reading && !closed && !other.writable && other.backlogBytes() <= BACKLOG_BYTES / 2) {
        other.writable = true;
        requireNonNull(other.listener).onWritable();
      }
    } catch (RuntimeException | Error e) {
      LOG.error(
          "Closing the connection with {} after a fault in Sluice. Please report it", address, e);
      inbox.clear();
      close("the broker failed: " + e);
    }
  }
}
