package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.store.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The MQTT devices of a site. What they send between two flushes is stored together. */
final class Devices {
  final Machine site;

  private final Timeline timeline;
  private final List<Log.Outcome> outcomes = new ArrayList<>();
  private int sent;

  Devices(Simulation network, String site) {
    this.site = network.at(site);
    this.timeline = network.timeline;
  }

  Devices send(String topic, String payload) {
    return send(topic, payload.getBytes(UTF_8));
  }

  Devices send(String topic, byte[] payload) {
    site.mqtt()
        .store(new Message(topic, payload, 1, false, Message.NO_PROPERTIES, 0), outcomes::add);
    sent++;
    return this;
  }

  /** Runs the network until the messages are stored. */
  Devices flush() {
    timeline.runUntil(() -> outcomes.size() == sent, Duration.ofMinutes(1));
    assertThat(outcomes).hasSize(sent).containsOnly(Log.Outcome.STORED);
    return this;
  }

  /** Flushes, and gives the messages time to reach their subscribers. */
  void deliver() {
    flush();
    timeline.runFor(Duration.ofSeconds(5));
  }
}
