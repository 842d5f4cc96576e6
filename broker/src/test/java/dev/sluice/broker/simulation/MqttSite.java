package dev.sluice.broker.simulation;

import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.mqtt.packet.Packet;
import java.time.Duration;

/** A simulated broker with a small heap, for tests of its MQTT server. */
abstract class MqttSite {
  Simulation network = new Simulation(1, Limits.forHeap(8 << 20));
  Machine site = network.machine("site");

  Gadget gadget(String id) {
    return new Gadget(network, site, id);
  }

  /** Returns one whose will gives its id. */
  Gadget mortal(String id, long delaySeconds) {
    Gadget gadget = gadget(id);
    gadget.will =
        new Packet.Will(Gadget.message("will", id, 1, false, 0, Packet.UNSET), delaySeconds);
    return gadget;
  }

  void restart() {
    site.crash(false);
    site.start();
  }

  void pass(int seconds) {
    network.timeline.runFor(Duration.ofSeconds(seconds));
  }
}
