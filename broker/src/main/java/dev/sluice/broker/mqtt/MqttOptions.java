package dev.sluice.broker.mqtt;

import dev.sluice.broker.access.Entrance;
import dev.sluice.broker.http.server.Origins;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.source.Upstream;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * How to run the MQTT door.
 *
 * @param origins other origins whose pages may connect, such as {@code https://example.org}
 * @param sources the brokers that it subscribes at, with or without a door
 * @param maxSessionExpirySeconds the longest that a session waits for its client, from 1 to {@link
 *     Packet#NEVER}
 */
public record MqttOptions(
    List<Listener> listeners,
    List<String> origins,
    List<Upstream> sources,
    long maxSessionExpirySeconds) {
  /** No door. */
  public static final MqttOptions OFF =
      new MqttOptions(List.of(), List.of(), List.of(), Packet.NEVER);

  /**
   * One port, for both TCP and WebSocket.
   *
   * @param address port 0 picks a free one
   * @param entrance what it asks of clients, at a broker that has credentials
   * @param isRequired false if the broker is to go without it when it is taken, as the default one
   *     is for a second broker on a machine
   */
  public record Listener(InetSocketAddress address, Entrance entrance, boolean isRequired) {}

  /** Checks the origins, and spells them as browsers do. */
  public MqttOptions {
    listeners = List.copyOf(listeners);
    sources = List.copyOf(sources);
    origins = origins.stream().map(Origins::parse).toList();
  }

  /** Returns these options with only the ports that were asked for. */
  public MqttOptions withoutDefaults() {
    return new MqttOptions(
        listeners.stream().filter(Listener::isRequired).toList(),
        origins,
        sources,
        maxSessionExpirySeconds);
  }

  /** Returns whether the broker may be given any message to store. */
  public boolean takesMessages() {
    return !listeners.isEmpty() || !sources.isEmpty();
  }
}
