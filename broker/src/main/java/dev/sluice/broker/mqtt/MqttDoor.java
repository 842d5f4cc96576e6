package dev.sluice.broker.mqtt;

import dev.sluice.broker.access.Entrance;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.http.server.Origins;
import dev.sluice.broker.mqtt.session.Doorstep;
import dev.sluice.broker.mqtt.session.Server;
import dev.sluice.broker.mqtt.socket.Freight;
import dev.sluice.broker.mqtt.socket.Port;
import dev.sluice.broker.net.Network;
import dev.sluice.broker.net.Tls;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a broker's MQTT ports. They close with the network. */
public final class MqttDoor {
  private static final Logger LOG = LoggerFactory.getLogger(MqttDoor.class);

  private MqttDoor() {}

  /**
   * Opens the ports, and returns their addresses. It waits, so it must not be called on the loop.
   *
   * @throws IOException naming the cause, if a required one cannot be had
   */
  public static List<InetSocketAddress> open(
      MqttOptions options, Network network, Context context, Server server) throws IOException {
    boolean isGuarded = context.gate().isGuarded();
    Freight freight = new Freight(context);
    List<InetSocketAddress> opened = new ArrayList<>();
    for (MqttOptions.Listener listener : options.listeners()) {
      Entrance entrance = listener.entrance();
      InetSocketAddress wanted = listener.address();
      // A page that passes for the broker's own gains nothing where it must show who it is.
      boolean asksWho = isGuarded && entrance != Entrance.ANONYMOUS;
      Origins origins = new Origins(options.origins(), wanted.getHostString(), asksWho);
      Port port = new Port(network, freight, origins::admitsSocket);
      Consumer<SocketChannel> door =
          channel -> {
            Doorstep doorstep =
                new Doorstep(entrance, hostOf(channel), () -> Tls.identity(channel));
            port.accept(channel, wire -> server.accept(wire, doorstep));
          };
      try {
        InetSocketAddress address =
            entrance == Entrance.SECURE
                ? network.serve(wanted, door)
                : network.servePlain(wanted, door);
        LOG.info(
            "MQTT is on {}{}",
            NetUtil.toSocketAddressString(address),
            isGuarded ? terms(entrance) : "");
        opened.add(address);
      } catch (IOException e) {
        if (listener.isRequired()) {
          throw e;
        }
        LOG.warn("No MQTT door: {}. Give --mqtt another address, or off", e.getMessage());
      }
    }
    return opened;
  }

  /** Whoever has an IPv6 address can pick the second half of it at will. */
  private static String hostOf(SocketChannel channel) {
    byte[] address = channel.remoteAddress().getAddress().getAddress();
    return HexFormat.of().formatHex(address, 0, Math.min(address.length, Long.BYTES));
  }

  private static String terms(Entrance entrance) {
    return switch (entrance) {
      case SECURE -> ", with TLS";
      case PLAIN -> ", with passwords and no TLS, for local topics";
      case ANONYMOUS -> ", open to anyone, for local topics";
    };
  }
}
