package dev.sluice.broker;

import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.http.HttpOptions;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.kafka.KafkaOptions;
import dev.sluice.broker.mqtt.MqttOptions;
import dev.sluice.broker.trust.Credentials;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run a broker.
 *
 * @param name what the network calls it; no two live brokers may share one
 * @param listen where it takes clients and links; port 0 picks a free one
 * @param data its data folder, which is made if need be
 * @param credentials null if it has none, and so keeps to loopback
 * @param peers the brokers that it dials
 * @param http null if it has no HTTP door
 * @param joins how it serves its subscribers' joins
 * @param kafka null unless it is one of a site's several brokers
 */
public record BrokerOptions(
    String name,
    InetSocketAddress listen,
    Path data,
    @Nullable Credentials credentials,
    List<Peer> peers,
    @Nullable HttpOptions http,
    MqttOptions mqtt,
    DiskOptions disk,
    JoinOptions joins,
    @Nullable KafkaOptions kafka) {
  private static final int MAX_NAME_CHARS = 255;

  /** Checks the name. */
  public BrokerOptions {
    if (!isName(name)) {
      throw new IllegalArgumentException(
          "a broker's name has 1 to " + MAX_NAME_CHARS + " characters, and no control characters");
    }
    // MQTT messages are not kept in Kafka, so such a broker takes them only if it is told to.
    mqtt = kafka == null ? mqtt : mqtt.withoutDefaults();
    peers = List.copyOf(peers);
  }

  /** Makes options with the defaults for the disk and for joins. */
  public BrokerOptions(String name, InetSocketAddress listen, Path data, List<Peer> peers) {
    this(
        name,
        listen,
        data,
        null,
        peers,
        null,
        MqttOptions.OFF,
        DiskOptions.DEFAULT,
        JoinOptions.DEFAULT,
        null);
  }

  /** Returns the name that the network knows it by, which at a site of several is the site's. */
  public String siteName() {
    return kafka == null ? name : kafka.site();
  }

  /** Returns these options with an HTTP door. */
  public BrokerOptions withHttp(HttpOptions door) {
    return new BrokerOptions(
        name, listen, data, credentials, peers, door, mqtt, disk, joins, kafka);
  }

  /** Returns whether a broker may be called so. */
  public static boolean isName(String name) {
    return !name.isBlank()
        && name.length() <= MAX_NAME_CHARS
        && name.chars().noneMatch(Character::isISOControl);
  }
}
