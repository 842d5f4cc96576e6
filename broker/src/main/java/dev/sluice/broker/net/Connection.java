package dev.sluice.broker.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Refused;
import io.netty.channel.socket.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The core's side of a socket. {@link Inbound} and {@link Outbound} work on the socket's thread,
 * which may be the core's; this class is all that crosses between the two.
 */
final class Connection implements Transport, Inbound.Sink, Conveyor.Owner<Outbound.Parcel> {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  /** Past this backlog, a connection is not writable until half of it has gone. */
  static final int CLIENT_BACKLOG_BYTES = 1 << 20;

  static final int LINK_BACKLOG_BYTES = 32 << 10;

  /** Past this weight of messages waiting for the core, their thread stops decoding. */
  private static final int HANDED_OVER_BYTES = 4 << 20;

  private final CoreLoop core;
  private final SocketChannel channel;
  private final String address;
  private final Handshake handshake;
  private final Inbound inbound;
  private final Outbound outbound;
  private final Conveyor<Outbound.Parcel> conveyor;
  private final Odometer odometer = new Odometer();

  // Shared by both threads.
  private final AtomicLong handedOverBytes = new AtomicLong();

  private volatile @Nullable Identity identity;

  // The core's.
  private @Nullable Listener listener;

  private boolean closed;

  Connection(
      CoreLoop core,
      SocketChannel channel,
      String address,
      boolean dialled,
      UnfinishedFrames unfinished) {
    this.core = core;
    this.channel = channel;
    this.address = address;
    handshake = new Handshake(dialled, () -> Sockets.keepBacklogShort(channel));
    inbound = new Inbound(channel, handshake, unfinished.new Share(), this);
    conveyor = new Conveyor<>(core, channel, this);
    outbound = new Outbound(channel, handshake, conveyor::shrink, inbound::fail);
  }

  /** Makes the listener and starts reading. Called on the socket's thread. */
  void start(Function<Transport, Listener> onOpen, Duration helloLimit) {
    channel.pipeline().addFirst(odometer);
    tellCore(() -> listener = onOpen.apply(this));
    inbound.start(helloLimit);
  }

  @Override
  public void send(Message message, IntConsumer meter) {
    if (!closed) {
      if (!message.batches().isEmpty()) {
        // A subscriber waits for its rows, whereas a publisher seldom waits for its answer.
        conveyor.goFirst();
      }
      long weight = message.weight();
      conveyor.send(new Outbound.Parcel(message, meter, weight), weight);
    }
  }

  @Override
  public boolean isWritable() {
    return conveyor.isWritable();
  }

  @Override
  public void setReading(boolean reading) {
    conveyor.setReading(reading);
  }

  @Override
  public long bytesSent() {
    return odometer.bytesSent();
  }

  @Override
  public long bytesReceived() {
    return odometer.bytesReceived();
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public Optional<Identity> identity() {
    return Optional.ofNullable(identity);
  }

  @Override
  public void close() {
    close("closed by this broker");
  }

  @Override
  public boolean wantsMore() {
    return conveyor.isReading() && handedOverBytes.get() < HANDED_OVER_BYTES;
  }

  @Override
  public void onMessage(Message message, int wireBytes) {
    if (identity == null && message.frame().hasHello()) {
      identity = Tls.identity(channel);
    }
    Runnable delivery = () -> requireNonNull(listener).onMessage(message, wireBytes);
    if (core.isCurrent()) {
      whileOpen(delivery);
      return;
    }
    long weight = message.weight();
    handedOverBytes.addAndGet(weight);
    core.execute(
        () -> {
          whileOpen(delivery);
          long left = handedOverBytes.addAndGet(-weight);
          if (left < HANDED_OVER_BYTES && left + weight >= HANDED_OVER_BYTES) {
            conveyor.resumeReading();
          }
        });
  }

  @Override
  public void onEnd(String reason) {
    core.execute(() -> close(reason));
  }

  @Override
  public void onRefusal(String reason) {
    core.execute(
        () -> {
          send(Message.of(Frame.newBuilder().setRefused(Refused.newBuilder().setReason(reason))));
          close(reason);
        });
  }

  @Override
  public long fullBytes() {
    return handshake.isLink() ? LINK_BACKLOG_BYTES : CLIENT_BACKLOG_BYTES;
  }

  @Override
  public long drainedBytes() {
    return fullBytes() / 2;
  }

  @Override
  public void write(List<Outbound.Parcel> parcels, long weight) {
    outbound.write(parcels);
  }

  @Override
  public void resumeReading() {
    inbound.pump();
  }

  @Override
  public void onWritable() {
    whileOpen(() -> requireNonNull(listener).onWritable());
  }

  void awaitSocketClosed(long deadlineNanos) {
    channel.closeFuture().awaitUninterruptibly(deadlineNanos - System.nanoTime(), NANOSECONDS);
  }

  private void close(String reason) {
    assert core.isCurrent();
    if (closed) {
      return;
    }
    closed = true;
    core.afterTurn(
        () ->
            conveyor.onSocketThread(
                () -> {
                  inbound.discardTheRest();
                  outbound.finish();
                }));
    core.execute(
        () -> {
          if (listener != null) {
            listener.onClosed(reason);
          }
        });
  }

  private void tellCore(Runnable call) {
    if (core.isCurrent()) {
      whileOpen(call);
    } else {
      core.execute(() -> whileOpen(call));
    }
  }

  /** Calls the core's code. If that throws, this connection pays, and no other. */
  private void whileOpen(Runnable call) {
    try {
      if (!closed) {
        call.run();
      }
    } catch (RuntimeException | Error e) {
      LOG.error(
          "Closing the connection with {} after a fault in Sluice. Please report it", address, e);
      close("the broker failed: " + e);
    }
  }
}
