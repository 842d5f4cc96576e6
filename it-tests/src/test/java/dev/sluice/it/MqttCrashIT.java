package dev.sluice.it;

import static dev.sluice.it.Wire.Packet.PUBACK;
import static dev.sluice.it.Wire.Packet.PUBCOMP;
import static dev.sluice.it.Wire.Packet.PUBLISH;
import static dev.sluice.it.Wire.Packet.PUBREC;
import static dev.sluice.it.Wire.Packet.PUBREL;
import static dev.sluice.it.Wire.Toward.CLIENT;
import static dev.sluice.it.Wire.Toward.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.Device.Dialect;
import dev.sluice.it.Device.Note;
import dev.sluice.it.Wire.Loss;
import dev.sluice.it.Wire.Packet;
import dev.sluice.it.Wire.Toward;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A broker that is killed in the middle of exchanges keeps each QoS's promise. */
class MqttCrashIT extends WithDevices {
  /** A step of an exchange, on the publisher's connection or the subscriber's. */
  private record Step(int qos, boolean publishers, Packet packet, Toward toward) {}

  private record Pair(String name, String topic, int qos, Device publisher, Device subscriber) {}

  private static final List<Step> STEPS =
      List.of(
          new Step(1, true, PUBLISH, SERVER),
          new Step(1, true, PUBACK, CLIENT),
          new Step(1, false, PUBLISH, CLIENT),
          new Step(1, false, PUBACK, SERVER),
          new Step(2, true, PUBLISH, SERVER),
          new Step(2, true, PUBREC, CLIENT),
          new Step(2, true, PUBREL, SERVER),
          new Step(2, true, PUBCOMP, CLIENT),
          new Step(2, false, PUBLISH, CLIENT),
          new Step(2, false, PUBREC, SERVER),
          new Step(2, false, PUBREL, CLIENT),
          new Step(2, false, PUBCOMP, SERVER));

  private final int port = Wire.freePort();
  private Site solo;

  @BeforeAll
  void startBroker() {
    solo = site("solo", port).start();
  }

  @Test
  void atEveryStepOfAnExchangeInEitherDirection() {
    List<Pair> pairs = new ArrayList<>();
    for (Dialect dialect : List.of(Dialect.V3, Dialect.V5)) {
      pairs.addAll(together(STEPS, step -> stuckAt(step, dialect)));
    }
    crashAndCheck(pairs, List.of("0"));
  }

  @Test
  void underLoad() {
    List<Pair> pairs = new ArrayList<>();
    for (int qos : List.of(1, 2)) {
      pairs.addAll(
          together(
              List.of(Dialect.values()),
              each -> pair(each + " at QoS " + qos, qos, device(each, port), device(each, port))));
    }
    List<String> sent = IntStream.range(0, 300).mapToObj(Integer::toString).toList();
    sent.forEach(payload -> pairs.forEach(pair -> send(pair, payload)));
    crashAndCheck(pairs, sent);
  }

  @Test
  void retainedValuesAndTheirDeletionsSurvive() {
    Device device = device(Dialect.V5, port).connected();
    device.retain(root + "gone", "here");
    device.retain(root + "kept", MqttIT.EVERY_BYTE);
    device.retain(root + "gone", "");
    solo.process().kill();
    solo.start();
    Device late = device(Dialect.V3, port).connected().subscribed(root + "#", 1);
    late.publish(root + "end", "end");
    assertThat(late.payloadsBefore("end")).containsExactly(MqttIT.EVERY_BYTE);
  }

  private Pair stuckAt(Step step, Dialect dialect) {
    Wire wire = closedAfter(Wire.toMqtt(port));
    Pair pair =
        pair(
            dialect + " at " + step,
            step.qos,
            device(dialect, step.publishers ? wire.port() : port),
            device(dialect, step.publishers ? port : wire.port()));
    wire.lose(new Loss(step.packet, step.toward));
    send(pair, "0");
    wire.awaitLoss();
    return pair;
  }

  private Pair pair(String name, int qos, Device publisher, Device subscriber) {
    String topic = fresh(root);
    subscriber.persistent().connected().subscribed(topic, qos);
    return new Pair(name, topic, qos, publisher.persistent().connected(), subscriber);
  }

  private static void send(Pair pair, String payload) {
    var unused = pair.publisher.send(new Note(pair.topic, payload, pair.qos, false));
  }

  private void crashAndCheck(List<Pair> pairs, List<String> sent) {
    solo.process().kill();
    solo.start();
    together(pairs, pair -> pair.publisher.resume());
    together(pairs, pair -> pair.subscriber.resume());
    pairs.forEach(pair -> send(pair, "end"));
    for (Pair pair : pairs) {
      List<String> got = pair.subscriber.payloadsBefore("end");
      assertThat(pair.qos == 2 ? got : got.stream().distinct().toList())
          .as(pair.name)
          .isEqualTo(sent);
    }
  }
}
