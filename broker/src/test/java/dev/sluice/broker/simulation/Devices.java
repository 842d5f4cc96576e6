package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.catalog.BadReading;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.topic.MessageBuilder;
import dev.sluice.broker.topic.Messages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The MQTT devices of a site. What they send is stored as one batch, at the next flush. */
final class Devices {
  final Machine site;

  private final Timeline timeline;
  private final MessageBuilder batch = new MessageBuilder();

  Devices(Simulation network, String site) {
    this.site = network.at(site);
    this.timeline = network.timeline;
  }

  Devices send(String topic, String payload) {
    return send(topic, payload.getBytes(UTF_8));
  }

  Devices send(String topic, byte[] payload) {
    int row = batch.add(topic, payload);
    batch.column(Messages.QOS).setLong(row, 1);
    return batch.isFull() ? flush() : this;
  }

  /** Runs the network until the messages are stored. */
  Devices flush() {
    List<Log.Outcome> outcomes = new ArrayList<>();
    try {
      site.store(batch.build(), outcomes::add);
    } catch (BadReading e) {
      throw new AssertionError("no message is refused for its payload", e);
    }
    timeline.runUntil(() -> !outcomes.isEmpty(), Duration.ofMinutes(1));
    assertThat(outcomes).containsExactly(Log.Outcome.STORED);
    return this;
  }

  /** Flushes, and gives the messages time to reach their subscribers. */
  void deliver() {
    flush();
    timeline.runFor(Duration.ofSeconds(5));
  }
}
