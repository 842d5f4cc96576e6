package dev.sluice.cli.broker;

import dev.sluice.broker.access.Entrance;
import dev.sluice.broker.mqtt.MqttOptions;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.proto.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A broker's options for its MQTT door, as a picocli mixin. */
final class MqttFlags {
  private static final String DEFAULT_ADDRESS = "127.0.0.1:1883";

  @Option(
      names = "--mqtt",
      paramLabel = "HOST:PORT",
      converter = HttpFlags.Door.class,
      description =
          "Where it takes MQTT, over TCP and WebSocket, or off (default: "
              + DEFAULT_ADDRESS
              + ", if that is free).")
  private @Nullable String address;

  @Option(
      names = "--mqtt-plain",
      paramLabel = "HOST:PORT",
      converter = HttpFlags.Door.class,
      description =
          "With --credentials: one more MQTT port, with passwords and no TLS, for local topics only.")
  private String plain = HttpFlags.OFF;

  @Option(
      names = "--mqtt-anonymous",
      paramLabel = "HOST:PORT",
      converter = HttpFlags.Door.class,
      description =
          "With --credentials: one more MQTT port, where anyone may read and publish local topics.")
  private String anonymous = HttpFlags.OFF;

  @Option(
      names = "--mqtt-origin",
      paramLabel = "URL",
      split = ",",
      converter = HttpFlags.Origin.class,
      description =
          "An origin whose web pages may use MQTT, such as https://example.org; may be repeated.")
  private List<String> origins = new ArrayList<>();

  @Option(
      names = "--mqtt-session-expiry",
      paramLabel = "DURATION",
      converter = Converters.Expiry.class,
      description =
          "The longest that an MQTT session waits for its client, such as 12h or 14d (default: never).")
  private long maxSessionExpirySeconds = Packet.NEVER;

  @Mixin private SourceFlags sources = new SourceFlags();

  MqttOptions options(boolean hasCredentials, Map<String, String> environment) {
    List<MqttOptions.Listener> listeners = new ArrayList<>();
    add(listeners, plain, Entrance.PLAIN, true);
    add(listeners, anonymous, Entrance.ANONYMOUS, true);
    if (!listeners.isEmpty() && !hasCredentials) {
      throw CommandFailure.badInput(
          "--mqtt-plain and --mqtt-anonymous need --credentials; 'sluice trust broker' makes them");
    }
    // Last, so that the default gives way if one of those wants its port.
    add(listeners, address != null ? address : DEFAULT_ADDRESS, Entrance.SECURE, address != null);
    return new MqttOptions(
        listeners, origins, sources.upstreams(environment), maxSessionExpirySeconds);
  }

  private static void add(
      List<MqttOptions.Listener> listeners, String text, Entrance entrance, boolean isRequired) {
    if (!text.equals(HttpFlags.OFF)) {
      listeners.add(
          new MqttOptions.Listener(
              BrokerCommand.resolve(Address.toListenOn(text)), entrance, isRequired));
    }
  }
}
