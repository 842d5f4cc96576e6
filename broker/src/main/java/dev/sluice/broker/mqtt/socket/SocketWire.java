package dev.sluice.broker.mqtt.socket;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Wire;
import dev.sluice.broker.net.Conveyor;
import dev.sluice.broker.net.Network;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that crosses between a socket's thread and the loop, which may be the same thread. Packets
 * cross in lists: one for each read, and one for each turn of the loop.
 */
final class SocketWire
    implements Wire, Inbound.Sink, Conveyor.Owner<Packet.ToClient>, Freight.Carrier {
  private static final Logger LOG = LoggerFactory.getLogger(SocketWire.class);

  /** Past this weight of packets not yet encoded, it is not writable until nearly all have gone. */
  private static final int BACKLOG_BYTES = 128 << 10;

  /** The same, while its port is crowded. */
  private static final int SHORT_BACKLOG_BYTES = 4 << 10;

  private final Loop loop;

  private final SocketChannel channel;
  private final String address;
  private final Inbound inbound;
  private final Outbound outbound;

  private final Conveyor<Packet.ToClient> conveyor;
  private final Totals totals;

  // The loop's.
  private final Freight freight;
  private @Nullable Listener listener;
  private boolean closed;

  /** Adds its handlers to the end of a channel's pipeline. */
  SocketWire(Network network, SocketChannel channel, Totals totals, Freight freight) {
    this.channel = channel;
    this.freight = freight;
    this.loop = network.loop();
    this.address = NetUtil.toSocketAddressString(channel.remoteAddress());
    this.totals = totals;
    this.conveyor = network.conveyor(channel, this);
    Encoder encoder = new Encoder();
    inbound = new Inbound(this, encoder, network.unfinishedFrames().new Share());
    outbound = new Outbound(channel, encoder, totals, this::onEncoded, this::onLargeGone);
    channel.pipeline().addLast(inbound.handlers()).addLast(outbound);
  }

  /** Names who hears of the wire. Called on the loop, ahead of any packets. */
  void setListener(Listener listener) {
    this.listener = listener;
  }

  @Override
  public void send(Packet.ToClient packet) {
    if (!closed) {
      if (packet instanceof Packet.Publish message
          && message.payload().length > Packet.LARGE_PAYLOAD_BYTES) {
        freight.hold(this, message.payload());
      }
      conveyor.send(packet, packet.weight());
    }
  }

  @Override
  public boolean isWritable() {
    return conveyor.isWritable();
  }

  @Override
  public boolean takesLarge(byte @Nullable [] payload) {
    return freight.admits(this, payload);
  }

  @Override
  public void setReading(boolean reading) {
    conveyor.setReading(reading);
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      freight.leave(this);
      conveyor.flush();
      conveyor.onSocketThread(
          () -> {
            inbound.end(null);
            inbound.resume();
            outbound.finish();
          });
    }
  }

  @Override
  public boolean wantsMore() {
    if (conveyor.isReading() && totals.isLoopBehind()) {
      // By the time the loop runs this, it has taken all that waits now.
      loop.execute(conveyor::resumeReading);
      return false;
    }
    return conveyor.isReading();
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

  @Override
  public long fullBytes() {
    return totals.isCrowded() ? SHORT_BACKLOG_BYTES : BACKLOG_BYTES;
  }

  @Override
  public long drainedBytes() {
    return SHORT_BACKLOG_BYTES;
  }

  @Override
  public void write(List<Packet.ToClient> packets, long weight) {
    totals.addOutgoing(weight);
    outbound.write(packets);
  }

  @Override
  public void resumeReading() {
    inbound.resume();
  }

  @Override
  public void onWritable() {
    if (listener != null && !closed) {
      listener.onWritable();
    }
  }

  @Override
  public int progress() {
    return outbound.writes();
  }

  @Override
  public void drop() {
    LOG.info(
        "Closed the MQTT client at {}: it stopped reading a large message, and others wait for the memory",
        address);
    var unused = channel.close();
  }

  private void onLargeGone(byte[] payload) {
    loop.execute(() -> freight.release(this, payload));
  }

  private static long weigh(List<Packet.FromClient> packets) {
    long weight = 0;
    for (Packet packet : packets) {
      weight += packet.weight();
    }
    return weight;
  }

  private void onEncoded(long weight) {
    totals.addOutgoing(-weight);
    conveyor.shrink(weight);
  }
}
