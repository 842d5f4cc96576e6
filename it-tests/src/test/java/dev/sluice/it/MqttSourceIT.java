package dev.sluice.it;

import static dev.sluice.it.HiveDevice.filter;
import static dev.sluice.it.Mqtt5IT.withProperties;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.Device.Dialect;
import dev.sluice.it.Device.Note;
import dev.sluice.it.Wire.Loss;
import dev.sluice.it.Wire.Packet;
import dev.sluice.it.Wire.Toward;
import dev.sluice.proto.wire.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One broker with many {@code --mqtt-source}s, most of them at a real Mosquitto. */
class MqttSourceIT extends WithDevices {
  private static final String PASSWORD = "s3cret-word";

  private final int port = Wire.freePort();
  private final int plainPort = Wire.freePort();
  private final int tlsPort = Wire.freePort();
  private final int wssPort = Wire.freePort();
  private final Map<String, Wire> wires =
      Map.of("5", Wire.toMqtt(plainPort), "3.1.1", Wire.toMqtt(plainPort));
  private final int hostedPort = Wire.freePort();
  private Run mosquitto;
  private Site site;
  private String options;

  @BeforeAll
  void startBrokers() {
    Programs.require("mosquitto");
    Programs.require("openssl");
    sandbox.write("password", PASSWORD + "\n");
    sandbox
        .shell(
            Map.of(),
            """
            set -e
            mosquitto_passwd -b -c users me "$(cat password)"
            openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem \\
              -out server.pem -subj /CN=old -addext subjectAltName=DNS:localhost
            """)
        .exits(0);
    String tls = "certfile server.pem\nkeyfile key.pem";
    sandbox.write(
        "mosquitto.conf",
        """
        user %s
        allow_anonymous true
        password_file users
        listener %d 127.0.0.1
        listener %d 127.0.0.1
        cafile server.pem
        require_certificate true
        %s
        listener %d 127.0.0.1
        protocol websockets
        socket_domain ipv4
        %s
        """
            .formatted(System.getProperty("user.name"), plainPort, tlsPort, tls, wssPort, tls));
    startMosquitto();
    List<String> urls =
        List.of(
            "mqtt://%s/5/#?version=5&topic=old/#".formatted(wires.get("5").address()),
            "mqtt://%s/3.1.1/#?version=3.1.1".formatted(wires.get("3.1.1").address()),
            "mqtts://me@localhost:%d/tls/#?ca=server.pem&password-file=password".formatted(tlsPort)
                + "&certificate=server.pem&key=key.pem",
            "wss://me@localhost:%d?topic=wss/#&ca=server.pem&password-env=WORD".formatted(wssPort),
            "mqtt://me:not-%s@127.0.0.1:%d".formatted(PASSWORD, plainPort),
            "mqtts://127.0.0.1:%d?ca=server.pem".formatted(tlsPort),
            "mqtts://localhost:%d".formatted(tlsPort),
            "mqtt://127.0.0.1:%d?topic=v3/#&topic=other/#".formatted(hostedPort),
            "mqtt://localhost:%d".formatted(port));
    options =
        "--mqtt 127.0.0.1:%d --mqtt-source '%s'"
            .formatted(port, String.join("' --mqtt-source '", urls));
    site = sandbox.site("site").under("WORD=" + PASSWORD + " exec");
    site.with(options).start();
  }

  private void startMosquitto() {
    String command = "exec %s -c mosquitto.conf".formatted(Programs.require("mosquitto"));
    mosquitto = sandbox.shell(Map.of(), command).untilSaid("running");
  }

  @AfterAll
  void closeWires() {
    wires.values().forEach(Wire::close);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1", "tls", "wss"})
  void messagesBecomeLocalOnes(String way) {
    Device local = listening(way);
    String payload = MqttIT.EVERY_BYTE.repeat(300);
    connectedHive(plainPort).publish(way + "/" + root + "a", payload);
    assertThat(local.take()).isEqualTo(new Note(way + "/" + root + "a", payload, 1, false));
  }

  @Test
  void propertiesAndTheRetainFlagAreKept() {
    listening("5");
    HiveDevice local = connectedHive(port);
    local.subscribe(filter("5/" + root + "#").retainAsPublished(true).build());
    HiveDevice remote = connectedHive(plainPort);
    for (int repeat = 0; repeat < 2; repeat++) {
      remote.publish(withProperties(new Note("5/" + root + "a", "same", 1, true)));
      assertThat(local.takeWhole())
          .isEqualTo(withProperties(new Note("5/" + root + "a", "same", 1, true)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void aRetainedValueIsStoredOnceHoweverOftenTheSourceReconnects(String version) {
    Device local = listening(version);
    Device remote = connectedHive(plainPort);
    String topic = version + "/" + root + "state";
    for (String value : List.of("set meanwhile", "changed meanwhile")) {
      reconnect(version, () -> remote.publish(new Note(topic, value, 0, true)));
      assertThat(local.take().payload()).isEqualTo(value);
    }
    remote.retain(topic, "live");
    assertThat(local.take().payload()).isEqualTo("live");
    // At QoS 0 nothing waits for an acknowledgement that the cut could lose.
    remote.publish(new Note(topic + "/sync", "sync", 0, false));
    local.payloadsBefore("sync");
    reconnect(version, () -> {});
    remote.publish(topic + "/end", "end");
    assertThat(local.payloadsBefore("end")).isEmpty();
    assertThat(connectedHive(port).subscribed(topic, 1).take())
        .isEqualTo(new Note(topic, "live", 1, true));
  }

  @Test
  void moreRetainedValuesThanMosquittoWouldQueueAllArrive() {
    int count = 3500;
    Device local = listening("5");
    Device remote = connectedHive(plainPort);

    reconnect(
        "5", () -> IntStream.range(0, count).forEach(n -> remote.retain("5/" + root + n, "on")));

    Set<String> topics = new HashSet<>();
    while (topics.size() < count) {
      topics.add(local.take().topic());
    }
    assertThat(topics).contains("5/" + root + 0, "5/" + root + (count - 1));
  }

  @Test
  void aCrashLosesNothingAndRepeatsOnlyWhatWasUnacknowledged() {
    Device remote = connectedHive(plainPort);
    List<String> sent = IntStream.range(0, 200).mapToObj(Integer::toString).toList();
    Map<String, Device> locals =
        Map.of("5", persistentlyListening("5"), "3.1.1", persistentlyListening("3.1.1"));
    wires.forEach(
        (version, wire) -> {
          wire.lose(new Loss(Packet.PUBACK, Toward.SERVER));
          sent.subList(0, 100).forEach(n -> remote.publish(version + "/" + root, n));
          wire.awaitLoss();
        });
    site.process().kill();
    for (String version : wires.keySet()) {
      sent.subList(100, 200).forEach(n -> remote.publish(version + "/" + root, n));
      remote.publish(version + "/" + root, "end");
    }
    site.start();
    for (Device local : locals.values()) {
      local.resume();
      List<String> got = local.payloadsBefore("end");
      assertThat(got.stream().distinct()).isEqualTo(sent);
      assertThat(got.subList(got.indexOf("100"), got.size())).doesNotHaveDuplicates();
    }
  }

  @Test
  void aFilterThatIsRemovedLeavesTheSession() {

    Device remote = connectedHive(plainPort);
    Device before = listening("5").subscribed("old/#", 1);
    remote.publish("old/a", "wanted");
    assertThat(before.take().payload()).isEqualTo("wanted");

    site.stop();
    site.with(options.replace("&topic=old/#", "")).start();
    Device after = listening("5").subscribed("old/#", 1);
    remote.publish("old/a", "unwanted");
    remote.publish("5/" + root, "end");
    assertThat(after.payloadsBefore("end")).isEmpty();
  }

  @Test
  void itSubscribesAgainAtABrokerThatHasForgottenIt() {
    listening("5");
    mosquitto.kill();
    awaitSource(wires.get("5").address(), false);
    startMosquitto();
    Device local = listening("5");
    connectedHive(plainPort).publish("5/" + root, "back");
    assertThat(local.take().payload()).isEqualTo("back");
  }

  @Test
  void aMessageTooLargeToStoreIsReportedAndHoldsUpNoOther() {
    Device local = listening("3.1.1");
    Device remote = connectedHive(plainPort);
    remote.publish("3.1.1/" + root + "huge", "x".repeat(20 << 20));
    remote.publish("3.1.1/" + root + "small", "end");
    assertThat(local.payloadsBefore("end")).isEmpty();
    assertThat(site.awaitEvent("source_skipped")).contains(root + "huge");
  }

  @Test
  void whatIsWrongIsSaidAndNoPasswordIs() {
    awaitProblem("me@127.0.0.1:" + plainPort, "refused the login");
    awaitProblem("mqtts://127.0.0.1:" + tlsPort, "127.0.0.1");
    awaitProblem("mqtts://localhost:" + tlsPort, "certificate");
    awaitProblem("localhost:" + port, "this broker itself");
    Run events = site.ask("SELECT * FROM _events").exits(0);
    Run status = site.sluice("status").exits(0);
    assertThat(List.of(events.out(), status.out(), site.process().err()))
        .allSatisfy(
            text -> assertThat(text).contains("refused the login").doesNotContain(PASSWORD));
  }

  /** Answers as The Things Stack does: 3.1.1 and QoS 0 only, and only its own topics. */
  @Test
  void aHostedBrokerWithFewFeaturesWillDo() throws IOException {
    Device local = connectedHive(port).subscribed("v3/#", 1);
    try (ServerSocket hosted = new ServerSocket(hostedPort, 1, InetAddress.getLoopbackAddress());
        Socket client = acceptOnlyVersion4(hosted)) {
      HexFormat hex = HexFormat.of();
      client.getOutputStream().write(hex.parseHex("20020000"));
      String packetId = hex.formatHex(Wire.packet(client.getInputStream()), 2, 4);
      client
          .getOutputStream()
          .write(hex.parseHex("9004" + packetId + "0080" + "3008000476332f757570"));
      assertThat(local.take()).isEqualTo(new Note("v3/u", "up", 0, false));
      awaitProblem(":" + hostedPort, "refused the filter 'other/#'");
    }
  }

  private static Socket acceptOnlyVersion4(ServerSocket server) throws IOException {
    server.setSoTimeout(Device.PATIENCE_SECONDS * 1000);
    while (true) {
      Socket client = server.accept();
      if (Wire.packet(client.getInputStream())[8] == 4) {
        return client;
      }
      client.close();
    }
  }

  private Device listening(String way) {
    awaitSource(
        way.equals("wss") ? "wss:" : way.equals("tls") ? "mqtts://me" : wires.get(way).address(),
        true);
    return device(Dialect.V3, port).connected().subscribed(way + "/" + root + "#", 1);
  }

  private Device persistentlyListening(String version) {
    awaitSource(wires.get(version).address(), true);
    return hive(port).persistent().connected().subscribed(version + "/" + root + "#", 1);
  }

  private void reconnect(String version, Runnable meanwhile) {
    Wire wire = wires.get(version);
    wire.cut();
    awaitSource(wire.address(), false);
    meanwhile.run();
    wire.mend();
    awaitSource(wire.address(), true);
  }

  private void awaitSource(String url, boolean subscribed) {
    site.process().until(() -> source(url).getSubscribed() == subscribed);
  }

  private void awaitProblem(String url, String words) {
    site.process().until(() -> source(url).getProblem().contains(words));
  }

  private Status.Source source(String url) {
    return site.status().getSourcesList().stream()
        .filter(source -> source.getUrl().contains(url))
        .findFirst()
        .orElseThrow();
  }
}
