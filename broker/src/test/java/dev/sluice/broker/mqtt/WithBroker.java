package dev.sluice.broker.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.Broker;
import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.DiskOptions;
import dev.sluice.broker.access.Entrance;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.mqtt.packet.Packet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** One real broker for a class of tests, which keep to topics and client ids of their own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithBroker {
  static final String ALLOWED_ORIGIN = "https://example.org";

  /** The properties of a CONNACK that assigns no id. */
  static final String WELCOME = "{ 22 0040 27 00400000 21 0400 }";

  private final List<Raw> clients = new ArrayList<>();
  private Broker broker;

  @BeforeAll
  void start(@TempDir Path data) throws IOException {
    InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    MqttOptions mqtt =
        new MqttOptions(
            List.of(new MqttOptions.Listener(any, Entrance.SECURE, true)),
            List.of(ALLOWED_ORIGIN),
            List.of(),
            maxSessionExpirySeconds());
    broker =
        Broker.start(
            new BrokerOptions(
                "site",
                any,
                data,
                null,
                List.of(),
                null,
                mqtt,
                DiskOptions.DEFAULT,
                JoinOptions.DEFAULT,
                null));
  }

  @AfterEach
  void hangUp() throws IOException {
    for (Raw client : clients) {
      client.close();
    }
    clients.clear();
  }

  @AfterAll
  void stop() {
    broker.close();
  }

  long maxSessionExpirySeconds() {
    return Packet.NEVER;
  }

  InetSocketAddress address() {
    return broker.mqttAddresses().get(0);
  }

  Raw open() throws IOException {
    Raw client = new Raw(address());
    clients.add(client);
    return client;
  }

  /** Connects by 3.1.1, with a clean session and no id. */
  Raw v3() throws IOException {
    return open().send("10 { 'MQTT' 04 02 0000 '' }").expect("20 02 00 00");
  }

  /** Connects by 3.1.1 with a lasting session, which the broker is expected to have or not. */
  Raw lasting(String id, boolean present) throws IOException {
    return open()
        .send("10 { 'MQTT' 04 00 0000 '" + id + "' }")
        .expect(present ? "20 02 01 00" : "20 02 00 00");
  }

  /** Connects by version 5, with a clean start, no id and these properties. */
  Raw v5(String properties) throws IOException {
    Raw client = open().send("10 { 'MQTT' 05 02 0000 {" + properties + "} '' }");
    client.isVersion5 = true;
    assertThat(client.body(0x20)).startsWith(0, 0);
    return client;
  }

  Raw v5() throws IOException {
    return v5("");
  }
}
