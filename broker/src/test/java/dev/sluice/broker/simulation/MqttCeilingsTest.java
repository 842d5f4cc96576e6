package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The MQTT server's ceilings on memory and connections. */
class MqttCeilingsTest extends MqttSite {
  @Test
  void retainedValuesHaveACeilingAndExpiredOnesMakeRoom() {
    Gadget publisher = gadget("publisher").connect();
    String large = "x".repeat(400_000);

    publisher.publish("a", large, true, 10).publish("b", large, true, Packet.UNSET);
    publisher.publish("c", large, true, Packet.UNSET).publish("b", large, true, Packet.UNSET);
    pass(11);
    publisher.publish("c", large, true, Packet.UNSET);

    assertThat(publisher.receipts)
        .containsExactly(
            Reason.SUCCESS, Reason.SUCCESS, Reason.QUOTA_EXCEEDED, Reason.SUCCESS, Reason.SUCCESS);
  }

  @Test
  void sessionsAndSubscriptionsHaveACeilingThatKeepsNoKnownClientOut() {
    Gadget known = gadget("known").connect();
    Gadget last;
    int count = 0;
    do {
      last = gadget("device " + count++).connect();
      last.vanish();
    } while (last.connAck.reason() == Reason.SUCCESS);

    assertThat(last.connAck.reason()).isEqualTo(Reason.QUOTA_EXCEEDED);
    assertThat(known.connect().connAck.sessionPresent()).isTrue();
    assertThat(known.subscribe("/".repeat(100), 1).subAck.reasons())
        .containsExactly(Reason.QUOTA_EXCEEDED);

    Gadget passing = mortal("passing", 0);
    passing.expirySeconds = 0;
    assertThat(passing.connect().subscribe("t", 1).subAck.reasons())
        .containsExactly(Reason.GRANTED_QOS_1);
    known.will = passing.will;
    assertThat(known.connect().connAck.sessionPresent()).isTrue();
  }

  @Test
  void aClientPastTheLimitOfConnectionsIsToldThatTheServerIsBusy() {
    network = new Simulation(1, Limits.of(8 << 20, 0));
    site = network.machine("few files");
    List<Gadget> all =
        IntStream.range(0, 17).mapToObj(i -> gadget("device " + i).connect()).toList();

    assertThat(all.get(15).connAck.reason()).isEqualTo(Reason.SUCCESS);
    assertThat(all.get(16).connAck.reason()).isEqualTo(Reason.SERVER_BUSY);
  }
}
