package dev.sluice.broker.mqtt.socket;

import dev.sluice.broker.mqtt.packet.Wire;
import dev.sluice.broker.net.Network;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Makes wires of the sockets that one port accepts. Their first byte tells WebSocket from TCP. */
public final class Port {
  private final Network network;
  private final Freight freight;
  private final BiPredicate<String, String> allowsPage;
  private final Totals totals = new Totals();

  /** Makes one that judges a browser's page by the Host and the Origin of its request. */
  public Port(Network network, Freight freight, BiPredicate<String, String> allowsPage) {
    this.network = network;
    this.freight = freight;
    this.allowsPage = allowsPage;
  }

  /** Takes a socket, on its thread. The function is called on the loop. */
  public void accept(SocketChannel channel, Function<Wire, Wire.Listener> onOpen) {
    Network.keepBacklogShort(channel);
    channel.pipeline().addLast(new FirstByte());
    SocketWire wire = new SocketWire(network, channel, totals, freight);
    network.loop().execute(() -> wire.setListener(onOpen.apply(wire)));
  }

  private final class FirstByte extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      if (bytes.isReadable()) {
        // An upgrade starts with GET, and CONNECT with 0x10.
        if (bytes.getByte(bytes.readerIndex()) == 'G') {
          WebSocket.addAfter(ctx, allowsPage, network.unfinishedFrames());
        }
        ctx.pipeline().remove(this);
      }
      ctx.fireChannelRead(message);
    }
  }
}
