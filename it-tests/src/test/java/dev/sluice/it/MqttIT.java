package dev.sluice.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.Device.Dialect;
import dev.sluice.it.Device.Note;
import dev.sluice.it.Wire.Loss;
import dev.sluice.it.Wire.Packet;
import dev.sluice.it.Wire.Toward;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What both versions of MQTT have, over TCP and WebSocket, as real clients see it. */
class MqttIT extends WithDevices {
  static final String EVERY_BYTE =
      IntStream.range(0, 256).mapToObj(Character::toString).collect(joining());

  private final int port = Wire.freePort();

  @BeforeAll
  void startBroker() {
    site("solo", port).start();
  }

  @ParameterizedTest
  @EnumSource
  void payloadsArriveByteForByteAtTheLowerOfTheTwoQos(Dialect dialect) {
    Device publisher = device(dialect, port).connected();
    List<Device> subscribers =
        together(
            List.of(0, 1, 2), qos -> device(dialect, port).connected().subscribed(root + "#", qos));
    for (String payload : List.of("{\"a\": 12.50}", "", EVERY_BYTE, EVERY_BYTE.repeat(800))) {
      for (int sent = 0; sent < 3; sent++) {
        publisher.publish(new Note(root + "température", payload, sent, false));
        for (int granted = 0; granted < 3; granted++) {
          assertThat(subscribers.get(granted).take())
              .isEqualTo(new Note(root + "température", payload, Math.min(sent, granted), false));
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "V3, a/+, a/b a/",
    "V5, a/#, a a/b a/ a/b/c",
    "V3_WEBSOCKET, +/b/#, a/b a/b/c /b",
    "V5_WEBSOCKET, +, a A"
  })
  void wildcardsMatchWholeLevels(Dialect dialect, String filter, String matched) {
    Device device = device(dialect, port).connected();
    device.subscribed(root + filter, 1).subscribed("end/" + root, 1);
    List.of("a", "A", "a/b", "a/", "a/b/c", "/b", "ab/c")
        .forEach(topic -> device.publish(root + topic, topic));
    device.publish("end/" + root, "end");
    assertThat(device.payloadsBefore("end")).containsExactly(matched.split(" ", -1));
  }

  @ParameterizedTest
  @EnumSource(names = {"V3", "V5"})
  void aLeadingWildcardSkipsDollarTopics(Dialect dialect) {
    Device wild = device(dialect, port).connected().subscribed("+/" + root + "#", 1);
    Device named = device(dialect, port).connected().subscribed("$app/" + root + "#", 1);
    wild.publish("$app/" + root + "x", "dollar");
    wild.publish("app/" + root + "x", "end");
    assertThat(wild.payloadsBefore("end")).isEmpty();
    assertThat(named.take().payload()).isEqualTo("dollar");
  }

  @ParameterizedTest
  @EnumSource
  void theLastRetainedValueGreetsASubscriberUntilItIsDeleted(Dialect dialect) {
    Device early = device(dialect, port).connected().subscribed(root + "kept", 1);
    early.retain(root + "kept", "old");
    early.retain(root + "kept", "new");
    early.publish(root + "kept", "passing");
    early.retain(root + "gone", "here");
    early.retain(root + "gone", "");
    assertThat(early.take(3)).noneMatch(Note::retain);

    Device late = device(dialect, port).connected().subscribed(root + "#", 1);
    assertThat(late.take()).isEqualTo(new Note(root + "kept", "new", 1, true));
    late.publish(root + "end", "end");
    assertThat(late.payloadsBefore("end")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aWillIsPublishedUnlessTheClientSaysGoodbye(Dialect dialect) {
    Device watcher = device(dialect, port).connected().subscribed(root + "#", 1);
    device(dialect, port).will(new Note(root + "polite", "no", 1, false)).connected().disconnect();
    Wire wire = closedAfter(Wire.to("127.0.0.1:" + port));
    device(dialect, wire.port()).will(new Note(root + "LWT", "Offline", 1, true)).connect();
    wire.cut();
    assertThat(watcher.take()).isEqualTo(new Note(root + "LWT", "Offline", 1, false));
    assertThat(device(dialect, port).connected().subscribed(root + "#", 1).take())
        .isEqualTo(new Note(root + "LWT", "Offline", 1, true));
  }

  @Test
  void aSilentClientIsDroppedAndOneThatPingsIsNot() throws IOException {
    Device pinging = device(Dialect.V3, port).keepAlive(2).connected().subscribed("w", 1);
    // Keep-alive 3 s, and the will "gone" on "w".
    try (Socket silent = raw("1015 00044d515454 04 0e 0003 0000 000177 0004676f6e65")) {
      assertThat(rest(silent)).isEqualTo("20020000");
    }
    assertThat(pinging.take().payload()).isEqualTo("gone");
  }

  @ParameterizedTest
  @EnumSource
  void aSessionCollectsMessagesWhileItsClientIsAwayUntilACleanStart(Dialect dialect) {
    String id = fresh("kept");
    Device away = closedAfter(dialect.device(port, id)).persistent();
    assertThat(away.connect()).isFalse();
    away.subscribed(root + "a", 1).subscribed(root + "b", 1).unsubscribe(root + "b");
    away.disconnect();
    Device publisher = device(dialect, port).connected();
    List.of("a1", "b1", "a2").forEach(text -> publisher.publish(root + text.charAt(0), text));
    publisher.publish(root + "a", "end");
    away.resume();
    assertThat(away.payloadsBefore("end")).containsExactly("a1", "a2");
    away.disconnect();

    Device clean = closedAfter(dialect.device(port, id));
    assertThat(clean.connect()).isFalse();
    clean.subscribed(root + "end", 1);
    publisher.publish(root + "a", "unwanted");
    publisher.publish(root + "end", "end");
    assertThat(clean.payloadsBefore("end")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"V3", "V5"})
  void aSecondClientWithTheSameIdTakesOverWhatWasInFlight(Dialect dialect) {
    String id = fresh("twin");
    Wire wire = closedAfter(Wire.toMqtt(port));
    Device first = closedAfter(dialect.device(wire.port(), id)).persistent().connected();
    first.subscribed(root + "#", 1);
    wire.lose(new Loss(Packet.PUBLISH, Toward.CLIENT));
    device(dialect, port).connected().publish(root + "a", "in flight");
    wire.awaitLoss();

    Device second = closedAfter(dialect.device(port, id)).persistent();
    assertThat(second.connect()).isTrue();
    assertThat(second.take().payload()).isEqualTo("in flight");
    first.awaitDropped();
  }

  @ParameterizedTest
  @CsvSource({
    "QoS 3, 3606 000161 0001 00, 81",
    "a length of five bytes, 30 ffffffff01, 81",
    "a topic that is not UTF-8, 3004 0001ff 00, 81",
    "a second CONNECT, 100d 00044d515454 05 02 0000 00 0000, 82",
    "a packet of 256 MB, 30 ffffff7f 000161 00, 95"
  })
  void aBadPacketEndsItsConnectionWithTheReason(String what, String packet, String reason)
      throws IOException {
    Device bystander = device(Dialect.V3, port).connected().subscribed(root + "#", 1);
    try (Socket socket = raw("100d 00044d515454 05 02 0000 00 0000")) {
      assertThat(Wire.packet(socket.getInputStream())[0]).isEqualTo((byte) 0x20);
      socket.getOutputStream().write(hex(packet));
      assertThat(rest(socket)).as(what).matches("e0.." + reason + ".*");
    }
    bystander.publish(root + "a", "still here");
    assertThat(bystander.take().payload()).isEqualTo("still here");
  }

  private Socket raw(String connect) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(Device.PATIENCE_SECONDS * 1000);
    socket.getOutputStream().write(hex(connect));
    return socket;
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  /** Returns all that the broker sends before it closes the connection. */
  private static String rest(Socket socket) throws IOException {
    return HexFormat.of().formatHex(socket.getInputStream().readAllBytes());
  }
}
