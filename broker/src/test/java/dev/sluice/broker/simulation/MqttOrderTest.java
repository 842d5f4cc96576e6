package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.store.Message;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What comes first, where an MQTT client's packets meet messages that are waiting or on their way.
 */
class MqttOrderTest {
  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private final Machine site = network.machine("site");

  @Test
  void aRetainedValueFollowsTheOlderMessagesThatWereWaiting() {
    Gadget away = gadget("away").subscribe("t", 1);
    away.vanish();
    Devices devices = new Devices(network, "site");
    IntStream.range(0, 3000).forEach(i -> devices.send("t", "old"));
    devices.flush();
    gadget("publisher").offer("t", "latest", 0, true, Packet.UNSET);
    settle();

    away.connect().subscribe("t", 1).await(() -> away.messages.size() == 3001);

    assertThat(away.payloads()).endsWith("old", "latest");
  }

  @Test
  void aSubscriptionHearsAMessageThatIsNotYetAcknowledged() {
    Gadget subscriber = gadget("subscriber");
    site.mqtt().store(message(false), outcome -> {});

    subscriber.deliver(Gadget.subscription("t", 1));
    settle();

    assertThat(subscriber.messages).extracting(Packet.Publish::retain).containsExactly(false);
  }

  @Test
  void aSubscriptionFindsAValueOnItsWayToTheDiskRetained() {
    Gadget subscriber = gadget("subscriber");
    site.mqtt().store(message(true), outcome -> {});

    subscriber.deliver(Gadget.subscription("t", 1));
    settle();

    assertThat(subscriber.messages).extracting(Packet.Publish::retain).containsExactly(true);
  }

  @Test
  void aRepeatedMessageMayBeReleasedBeforeItIsAnsweredAgain() {
    Packet.Publish message = Gadget.message("t", "once", 2, false, 1, Packet.UNSET);
    Gadget publisher = gadget("publisher");
    publisher.deliver(message);
    publisher.await(() -> !publisher.receipts.isEmpty());
    site.mqtt().store(message(false), outcome -> {});

    publisher.deliver(message, new Packet.Ack(Packet.Step.PUBREL, 1, Reason.SUCCESS));
    settle();

    assertThat(publisher.disconnect).isNull();
    assertThat(publisher.receipts).containsExactly(Reason.SUCCESS, Reason.SUCCESS);
  }

  @Test
  void noMessageIsStoredBehindOneWhoseRefusalIsOnItsWay() {
    Gadget subscriber = gadget("subscriber").subscribe("t", 1);
    Gadget publisher = gadget("publisher");
    site.disk().failWrites(true);
    site.mqtt()
        .store(
            message(false),
            firstRefusal -> {
              site.disk().failWrites(false);
              publisher.deliver(Gadget.message("t", "second", 2, false, 2, Packet.UNSET));
            });

    publisher.deliver(Gadget.message("t", "first", 2, false, 1, Packet.UNSET));
    settle();

    assertThat(publisher.disconnect.reason()).isEqualTo(Reason.QUOTA_EXCEEDED);
    assertThat(subscriber.payloads()).isEmpty();
  }

  @Test
  void aMemberOfManySharesWithRoomForOneMessageServesThemAll() {
    Gadget member = new Gadget(network, site, "member");
    member.receiveMaximum = 1;
    member.connect();
    List<String> topics = IntStream.range(0, 100).mapToObj(i -> "t/" + i).toList();
    topics.forEach(topic -> member.subscribe("$share/g/" + topic, 1));
    Gadget publisher = gadget("publisher");

    topics.forEach(topic -> publisher.offer(topic, topic, 1, false, Packet.UNSET));
    settle();

    assertThat(member.payloads()).containsExactlyInAnyOrderElementsOf(topics);
  }

  private static Message message(boolean retain) {
    return new Message("t", new byte[1], 1, retain, Message.NO_PROPERTIES, 0);
  }

  private Gadget gadget(String id) {
    return new Gadget(network, site, id).connect();
  }

  private void settle() {
    network.timeline.runFor(Duration.ofSeconds(30));
  }
}
