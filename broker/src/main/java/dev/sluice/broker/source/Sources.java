package dev.sluice.broker.source;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.session.Server;
import dev.sluice.broker.net.Network;
import dev.sluice.proto.wire.Status;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** Subscribes at a broker's upstreams, until it is closed. */
public final class Sources implements AutoCloseable {
  /**
   * The broker that stores their messages.
   *
   * @param doors its own MQTT ports
   */
  public record Host(
      Context context, Log log, Server mqtt, Network network, List<InetSocketAddress> doors) {
    /** A broker that subscribed at itself would store each message for ever. */
    boolean isOwnDoor(SocketChannel channel) {
      InetSocketAddress remote = channel.remoteAddress();
      boolean isThisMachine =
          remote.getAddress().isLoopbackAddress()
              || remote.getAddress().equals(channel.localAddress().getAddress());
      return doors.stream()
          .anyMatch(
              door ->
                  door.equals(remote)
                      || (isThisMachine
                          && door.getAddress().isAnyLocalAddress()
                          && door.getPort() == remote.getPort()));
    }
  }

  private final Host host;
  private final List<Bridge> bridges = new ArrayList<>();

  /** Starts to subscribe, once the MQTT server is ready. It may be called on any thread. */
  public Sources(List<Upstream> upstreams, Host host) {
    this.host = host;
    host.context().loop().execute(() -> start(upstreams));
  }

  /**
   * Reads an upstream's files once, so that a mistake shows before the broker starts.
   *
   * @throws IOException naming the upstream, the file and the cause
   */
  public static void check(Upstream upstream) throws IOException {
    try {
      var unused = new Secrets(upstream);
    } catch (IOException e) {
      throw new IOException(upstream + ": " + e.getMessage(), e);
    }
  }

  /** Adds them to a status. Called on the loop. */
  public void report(Status.Builder status) {
    bridges.forEach(bridge -> status.addSources(bridge.report()));
    if (!bridges.isEmpty()) {
      long down = status.getSourcesList().stream().filter(each -> !each.getSubscribed()).count();
      status.putCounters("mqtt_sources_down", down);
    }
  }

  /** Has the loop take no more messages, and acknowledge those that it has taken. */
  @Override
  public void close() {
    host.context().loop().execute(() -> bridges.forEach(Bridge::stop));
  }

  private void start(List<Upstream> upstreams) {
    upstreams.forEach(upstream -> bridges.add(new Bridge(upstream, host)));
    host.mqtt().whenReady(() -> bridges.forEach(Bridge::dial));
  }
}
