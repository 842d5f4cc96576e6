package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Version;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** MQTT's guarantees, while the power is cut, the disk fails and connections break at random. */
class MqttStormTest {
  /** So small that queues spill to the log. */
  private static final Limits SMALL = Limits.forHeap(1 << 20);

  @Test
  void qos2IsExactlyOnceAndQos1AtLeastOnceThroughAnyStorm() {
    Seeds.forEach(150, seed -> new Weather(seed).blow());
  }

  @Test
  void aMessageThatTheDiskRefusedIsNotOvertaken() {
    Seeds.forEach(30, seed -> new Weather(seed).flicker());
  }

  private static final class Weather {
    final Simulation network;
    final SplittableRandom random;
    final Machine site;
    final List<Gadget> all = new ArrayList<>();
    final Map<String, List<String>> sent = Map.of("a", new ArrayList<>(), "b", new ArrayList<>());
    final Map<String, String> retained = new HashMap<>();
    final boolean diskFails;

    Weather(long seed) {
      network = new Simulation(seed, SMALL);
      random = network.timeline.random;
      site = network.machine("site");
      diskFails = random.nextInt(4) == 0;
    }

    /** The disk fails and recovers while each publisher has several writes under way. */
    void flicker() {
      Map<String, Gadget> publishers = Map.of("a", gadget("a"), "b", gadget("b"));
      Gadget exact = gadget("exact").subscribe("t/#", 2);
      for (int step = 0; step < 300; step++) {
        String name = random.nextBoolean() ? "a" : "b";
        if (publishers.get(name).unanswered() < 10) {
          publish(name, publishers.get(name));
        }
        all.stream().filter(each -> !each.isDialled()).forEach(this::dial);
        site.disk().failWrites(random.nextInt(10) == 0);
        network.timeline.runFor(
            Duration.ofNanos(network.timeline.anyNanosUpTo(Duration.ofMillis(20))));
      }
      heal();

      sent.forEach(
          (name, payloads) ->
              assertThat(from(name, exact.payloads().stream())).isEqualTo(payloads));
    }

    void blow() {
      Map<String, Gadget> publishers = Map.of("a", gadget("a"), "b", gadget("b"));
      Gadget exact = gadget("exact").subscribe("t/#", 2);
      Gadget picky = gadget("picky").subscribe("t/b/+", 2);
      Gadget atLeast = gadget("at least").subscribe("t/#", 1);
      List<Gadget> team =
          Stream.of("x", "y").map(id -> gadget(id).subscribe("$share/g/t/#", 2)).toList();

      for (int step = 0; step < 150; step++) {
        String name = random.nextBoolean() ? "a" : "b";
        publish(name, publishers.get(name));
        disturb();
        network.timeline.runFor(
            Duration.ofNanos(network.timeline.anyNanosUpTo(Duration.ofSeconds(1))));
      }
      heal();

      assertThat(all).allMatch(each -> each.unanswered() == 0);
      sent.forEach(
          (name, payloads) -> {
            assertThat(from(name, exact.payloads().stream())).isEqualTo(payloads);
            assertThat(from(name, atLeast.payloads().stream().distinct())).isEqualTo(payloads);
            assertThat(from(name, team.stream().flatMap(each -> each.payloads().stream())))
                .containsExactlyInAnyOrderElementsOf(payloads);
          });
      assertThat(picky.payloads()).isEqualTo(sent.get("b"));
      Gadget late = gadget("late").subscribe("t/#", 2);
      site.crash(false);
      heal();
      assertThat(late.payloads()).containsExactlyInAnyOrderElementsOf(retained.values());
    }

    Gadget gadget(String id) {
      Gadget gadget = new Gadget(network, site, id);
      gadget.version = random.nextBoolean() ? Version.V5 : Version.V3_1_1;
      gadget.receiveMaximum = random.nextInt(1, 30);
      all.add(gadget);
      return gadget.connect();
    }

    void publish(String name, Gadget publisher) {
      for (int left = random.nextInt(8); left > 0 && publisher.isConnected(); left--) {
        String payload =
            name + sent.get(name).size() + " ".repeat(random.nextInt(5) == 0 ? 9000 : 0);
        String topic = "t/" + name + "/" + random.nextInt(3);
        boolean retain = random.nextInt(10) == 0;
        sent.get(name).add(payload);
        if (retain) {
          retained.put(topic, payload);
        }
        publisher.offer(topic, payload, 2, retain, Packet.UNSET);
      }
    }

    void disturb() {
      Gadget victim = network.timeline.anyOf(all);
      switch (random.nextInt(40)) {
        case 0 -> site.crash(false);
        case 1 -> site.crashAtNextSync();
        case 2, 3, 4 -> victim.vanish();
        case 5, 6 -> dial(victim);
        case 7 -> site.disk().failWrites(diskFails);
        case 8, 9, 10, 11, 12 -> restart();
        default ->
            all.stream()
                .filter(each -> !each.isDialled() && random.nextInt(3) == 0)
                .forEach(this::dial);
      }
    }

    void dial(Gadget gadget) {
      if (site.isUp()) {
        gadget.dial();
      }
    }

    void restart() {
      site.disk().failWrites(false);
      site.start();
    }

    void heal() {
      for (int i = 0; i < 3; i++) {
        restart();
        all.stream().filter(each -> !each.isDialled()).forEach(Gadget::dial);
        network.timeline.runFor(Duration.ofSeconds(30));
      }
    }

    static List<String> from(String name, Stream<String> payloads) {
      return payloads.filter(payload -> payload.startsWith(name)).toList();
    }
  }
}
