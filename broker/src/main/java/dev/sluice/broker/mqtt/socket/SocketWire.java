package dev.sluice.broker.mqtt.socket;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Wire;
import dev.sluice.broker.net.UnfinishedFrames;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * All that crosses between a socket's thread and the loop, which may be the same thread. Packets
 * cross in lists: one for each read, and one for each turn of the loop.
 */
final class SocketWire implements Wire, Inbound.Sink {
  /** Past this weight of packets not yet encoded, it is not writable until nearly all have gone. */
  private static final int BACKLOG_BYTES = 128 << 10;

  /** The same, while its port is crowded. */
  private static final int SHORT_BACKLOG_BYTES = 4 << 10;

  private final Loop loop;
  private final SocketChannel channel;
  private final String address;
  private final Inbound inbound;
  private final Outbound outbound;

  // Shared by both threads.
  private final Totals totals;
  private final AtomicLong backlogBytes = new AtomicLong();
  private volatile boolean writable = true;
  private volatile boolean reading = true;

  // The loop's.
  private final Chore flush;
  private List<Packet.ToClient> unflushed = new ArrayList<>();
  private long unflushedBytes;
  private @Nullable Listener listener;
  private boolean closed;

  /** Adds its handlers to the end of a channel's pipeline. */
  SocketWire(Loop loop, SocketChannel channel, UnfinishedFrames unfinished, Totals totals) {
    this.loop = loop;
    this.channel = channel;
    this.address = NetUtil.toSocketAddressString(channel.remoteAddress());
    this.totals = totals;
    this.flush = new Chore(loop, this::flush);
    Encoder encoder = new Encoder();
    inbound = new Inbound(this, encoder, unfinished.new Share());
    outbound = new Outbound(channel, encoder, totals, this::onEncoded);
    channel.pipeline().addLast(inbound.handlers()).addLast(outbound);
  }

  /** Names who hears of the wire. Called on the loop, ahead of any packets. */
  void setListener(Listener listener) {
    this.listener = listener;
  }

  @Override
  public void send(Packet.ToClient packet) {
    if (!closed) {
      unflushed.add(packet);
      unflushedBytes += packet.weight();

      if (unflushedBytes + backlogBytes.get()
          > (totals.isCrowded() ? SHORT_BACKLOG_BYTES : BACKLOG_BYTES)) {
        writable = false;
      }
      flush.soon();
    }
  }

  @Override
  public boolean isWritable() {
    return writable;
  }

  @Override
  public void setReading(boolean reading) {
    boolean resumes = reading && !this.reading;
    this.reading = reading;
    if (resumes) {
      onSocketThread(inbound::resume);
    }
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      flush();
      onSocketThread(
          () -> {
            inbound.end(null);
            inbound.resume();
            outbound.finish();
          });
    }
  }

  @Override
  public boolean wantsMore() {
    if (reading && totals.isLoopBehind()) {
      // By the time the loop runs this, it has taken all that waits now.
      loop.execute(() -> onSocketThread(inbound::resume));
      return false;
    }
    return reading;
  }

  @Override
  public void onPackets(List<Packet.FromClient> packets) {
    long weight = weigh(packets);
    totals.addIncoming(weight);
    loop.execute(
        () -> {
          totals.addIncoming(-weight);
          if (listener != null && !closed) {
            listener.onPackets(packets);
          }
        });
  }

  private static long weigh(List<Packet.FromClient> packets) {
    long weight = 0;
    for (Packet packet : packets) {
      weight += packet.weight();
    }
    return weight;
  }

  private void flush() {
    if (!unflushed.isEmpty()) {
      List<Packet.ToClient> packets = unflushed;
      backlogBytes.addAndGet(unflushedBytes);
      totals.addOutgoing(unflushedBytes);
      unflushed = new ArrayList<>();
      unflushedBytes = 0;
      onSocketThread(() -> outbound.write(packets));
    }
  }

  private void onEncoded(long weight) {
    totals.addOutgoing(-weight);
    if (backlogBytes.addAndGet(-weight) <= SHORT_BACKLOG_BYTES && !writable) {
      loop.execute(this::checkWritable);
    }
  }

  private void checkWritable() {
    if (!writable && unflushedBytes + backlogBytes.get() <= SHORT_BACKLOG_BYTES) {
      writable = true;
      if (listener != null && !closed) {
        listener.onWritable();
      }
    }
  }

  private void onSocketThread(Runnable task) {
    if (channel.eventLoop().inEventLoop()) {
      task.run();
    } else if (!channel.eventLoop().isShuttingDown()) {
      channel.eventLoop().execute(task);
    }
  }
}
