package dev.sluice.it;

import static com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling.DO_NOT_SEND;
import static com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST;
import static dev.sluice.it.Device.await;
import static dev.sluice.it.HiveDevice.filter;
import static dev.sluice.it.HiveDevice.message;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5DisconnectReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PayloadFormatIndicator;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAckReasonCode;
import dev.sluice.it.Device.Dialect;
import dev.sluice.it.Device.Note;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What MQTT 5 adds. */
class Mqtt5IT extends WithDevices {
  private final int port = Wire.freePort();

  @BeforeAll
  void startBroker() {
    site("solo", port).start();
  }

  /** Returns a message with each property that a broker must pass on unchanged. */
  static Mqtt5Publish withProperties(Note note) {
    return message(note)
        .payloadFormatIndicator(Mqtt5PayloadFormatIndicator.UTF_8)
        .contentType("text/plain")
        .responseTopic("replies/7")
        .correlationData(new byte[] {0, -1, 7})
        .userProperties()
        .add("z", "1")
        .add("a", "2")
        .add("z", "3")
        .applyUserProperties()
        .build();
  }

  @Test
  void propertiesArriveInOrderLiveAndRetainedAndAnOlderClientGetsThePayload() {
    Device older = device(Dialect.V3, port).connected().subscribed(root + "#", 1);
    HiveDevice device = connectedHive(port);
    device.subscribed(root + "#", 1);
    device.publish(withProperties(new Note(root + "a", "hi", 1, true)));
    assertThat(device.takeWhole()).isEqualTo(withProperties(new Note(root + "a", "hi", 1, false)));
    device.subscribed(root + "#", 1);
    assertThat(device.takeWhole()).isEqualTo(withProperties(new Note(root + "a", "hi", 1, true)));
    assertThat(older.take().payload()).isEqualTo("hi");
  }

  @Test
  void messagesAndSessionsExpireAndAWillWaitsForItsDelay() {
    HiveDevice away = hive(port);
    away.persistent().connected().subscribed(root + "m/#", 1).disconnect();
    HiveDevice brief = hive(port);
    brief.connect(brief.hello().sessionExpiryInterval(1).build());
    brief.disconnect();
    HiveDevice watcher = connectedHive(port);
    watcher.subscribed(root + "will", 1);
    for (int seconds : List.of(1, 1000)) {
      Note note = new Note(root + "m/" + seconds, "for " + seconds, 1, true);
      watcher.publish(message(note).messageExpiryInterval(seconds).build());
    }

    Wire wire = closedAfter(Wire.toMqtt(port));
    HiveDevice returning = withDelayedWill(wire, "back in time", 60);
    withDelayedWill(wire, "gone", 2);
    wire.cut();
    wire.mend();
    returning.resume();
    // The will's delay is this test's clock.
    assertThat(watcher.take().payload()).isEqualTo("gone");

    assertThat(brief.persistent().connect()).isFalse();
    away.resume();
    watcher.subscribed(root + "m/#", 1);
    watcher.publishes.clear();
    watcher.publish(root + "m/end", "end");
    assertThat(away.takeWhole().getMessageExpiryInterval().orElseThrow()).isBetween(900L, 999L);
    assertThat(away.payloadsBefore("end")).isEmpty();
    assertThat(watcher.payloadsBefore("end")).containsExactly("for 1000");
  }

  private HiveDevice withDelayedWill(Wire wire, String payload, int seconds) {
    HiveDevice device = hive(wire.port());
    device.persistent();
    Note will = new Note(root + "will", payload, 1, false);
    Mqtt5Publish delayed = message(will).asWill().delayInterval(seconds).build();
    device.connect(device.hello().willPublish(delayed).build());
    return device;
  }

  @Test
  void aTopicAliasStandsForItsTopic() {
    String topic = root + "x".repeat(2000);
    HiveDevice subscriber = hive(port);
    subscriber.connect(
        subscriber.hello().restrictions().topicAliasMaximum(4).applyRestrictions().build());
    subscriber.subscribed(root + "#", 1);
    Wire wire = closedAfter(Wire.toMqtt(port));
    HiveDevice publisher = connectedHive(wire.port());
    IntStream.range(0, 5).forEach(n -> publisher.publish(topic, "n" + n));
    assertThat(subscriber.take(5)).extracting(Note::topic).containsOnly(topic);
    assertThat(wire.bytesToServer()).as("the topic crosses once").isLessThan(2 * 2000);
  }

  @Test
  void noLocalSkipsAClientsOwnMessages() {
    HiveDevice device = connectedHive(port);
    device.subscribe(filter(root + "#").noLocal(true).build());
    device.publish(root + "a", "mine");
    connectedHive(port).publish(root + "a", "end");
    assertThat(device.payloadsBefore("end")).isEmpty();
  }

  @Test
  void retainedValuesComeAsTheOptionsSay() {
    HiveDevice device = connectedHive(port);
    device.retain(root + "never", "never");
    device.retain(root + "once", "once");
    device.subscribe(filter(root + "never").retainHandling(DO_NOT_SEND).build());
    for (int i = 0; i < 2; i++) {
      device.subscribe(
          filter(root + "once").retainHandling(SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST).build());
    }
    device.subscribe(filter(root + "flag").retainAsPublished(true).build());
    device.retain(root + "flag", "live");
    assertThat(device.take(2))
        .containsExactly(
            new Note(root + "once", "once", 1, true), new Note(root + "flag", "live", 1, true));
  }

  // HiveMQ's client keeps subscription identifiers to itself.
  @Test
  void aMessageNamesItsSubscription() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(Device.PATIENCE_SECONDS * 1000);
      HexFormat hex = HexFormat.of();
      socket.getOutputStream().write(hex.parseHex("100d00044d51545405020000000000"));
      Wire.packet(socket.getInputStream());
      // The filter "id", with the identifier 42.
      socket.getOutputStream().write(hex.parseHex("820a0001020b2a0002696400"));
      Wire.packet(socket.getInputStream());
      connectedHive(port).publish("id", "!");
      assertThat(hex.formatHex(Wire.packet(socket.getInputStream())))
          .isEqualTo("300800026964020b2a21");
    }
  }

  @Test
  void aSharedSubscriptionGivesEachMessageToOneMember() {
    List<Device> members =
        Stream.of(Dialect.V5, Dialect.V5_WEBSOCKET, Dialect.V3)
            .map(each -> device(each, port).connected().subscribed("$share/g/" + root + "#", 1))
            .toList();
    Device alone = connectedHive(port).subscribed("$share/other/" + root + "#", 1);
    List<String> sent = IntStream.range(0, 30).mapToObj(Integer::toString).toList();
    sent.forEach(payload -> alone.publish(root + "job", payload));
    assertThat(alone.take(30)).extracting(Note::payload).isEqualTo(sent);
    Run.await("every job", () -> members.stream().mapToInt(each -> each.inbox.size()).sum() >= 30);
    assertThat(members).noneMatch(each -> each.inbox.isEmpty());
    assertThat(members.stream().flatMap(each -> each.inbox.stream()).map(Note::payload))
        .containsExactlyInAnyOrderElementsOf(sent);
  }

  @Test
  void aClientIsSentNoMoreAtOnceAndNothingLargerThanItAllows() {
    HiveDevice small = hive(port);
    small.holdAcknowledgements();
    small.connect(
        small
            .hello()
            .restrictions()
            .receiveMaximum(2)
            .maximumPacketSize(500)
            .applyRestrictions()
            .build());
    small.subscribed(root + "#", 1);
    HiveDevice publisher = connectedHive(port);
    List.of("1", "x".repeat(500), "2", "3", "4").forEach(each -> publisher.publish(root, each));
    assertThat(small.take(2)).extracting(Note::payload).containsExactly("1", "2");
    // A third message would come before this answer, and make the client hang up.
    small.subscribed("other/" + root, 1);
    assertThat(small.inbox).isEmpty();
    small.publishes.forEach(Mqtt5Publish::acknowledge);
    assertThat(small.take(2)).extracting(Note::payload).containsExactly("3", "4");
    assertThat(small.endings).isEmpty();
  }

  @Test
  void answersCarryReasonCodes() {
    HiveDevice nameless = closedAfter(new HiveDevice(port, "", false));
    Mqtt5ConnAck welcome = await(nameless.client.connect());
    assertThat(await(nameless.client.unsubscribeWith().topicFilter(root).send()).getReasonCodes())
        .containsExactly(Mqtt5UnsubAckReasonCode.NO_SUBSCRIPTIONS_EXISTED);

    String assigned = welcome.getAssignedClientIdentifier().orElseThrow().toString();
    closedAfter(new HiveDevice(port, assigned, false)).connect();
    assertThat(Device.take(nameless.endings))
        .isInstanceOfSatisfying(
            Mqtt5DisconnectException.class,
            ending ->
                assertThat(ending.getMqttMessage().getReasonCode())
                    .isEqualTo(Mqtt5DisconnectReasonCode.SESSION_TAKEN_OVER));
  }

  @Test
  void aGoodbyeMayAskForTheWill() {
    Device watcher = connectedHive(port).subscribed(root + "#", 1);
    HiveDevice leaving = hive(port);
    leaving.will(new Note(root + "will", "asked for", 1, false)).connect();
    await(
        leaving
            .client
            .disconnectWith()
            .reasonCode(Mqtt5DisconnectReasonCode.DISCONNECT_WITH_WILL_MESSAGE)
            .send());
    assertThat(watcher.take().payload()).isEqualTo("asked for");
  }
}
