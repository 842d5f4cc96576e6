package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.Log;
import dev.sluice.client.session.Outbox;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The one publisher of a stream at a site. Its reading number {@code n} has the index {@code n}.
 */
final class Sensor {
  final Machine site;
  final String stream;
  final Client client;
  final List<Map<String, Object>> published = new ArrayList<>();

  private final Timeline timeline;
  private final Outbox outbox;
  private boolean diskIsTrusted = true;

  Sensor(Timeline timeline, Machine site, String stream) {
    this.timeline = timeline;
    this.site = site;
    this.stream = stream;
    this.client = new Client(timeline, List.of(site));
    this.outbox = client.session.publisher(stream);
    site.onStart(this::checkDisk);
  }

  /** Publishes readings whose fields come and go, and change their kind. */
  void publish(int count) {
    var random = timeline.random;
    for (int i = 0; i < count; i++) {
      Map<String, Object> fields = new HashMap<>();
      fields.put("site", site.name);
      fields.put("n", (long) published.size());
      if (random.nextInt(10) > 0) {
        fields.put("a", random.nextInt(50) == 0 ? "error" : (Object) random.nextLong(100));
      }
      fields.put("b", random.nextInt(1000) / 10.0);
      fields.put("tag", "t" + random.nextInt(8));
      if (random.nextInt(4) == 0) {
        fields.put("noise", random.nextLong());
      }
      published.add(fields);
      outbox.add(Reading.from(fields));
    }
  }

  /** Publishes a reading of the test's own making. */
  void publish(Reading reading) {
    published.add(new HashMap<>(reading.asMap()));
    outbox.add(reading);
  }

  int acknowledged() {
    assertThat(outbox.failure()).as("PUBLISHERS_NEVER_FAIL").isEmpty();
    return (int) outbox.acknowledged();
  }

  /** For a site whose disk is about to be swapped on purpose. */
  void distrustDisk() {
    diskIsTrusted = false;
  }

  private void checkDisk(Log log) {
    long stored =
        log.origins().stream()
            .filter(o -> o.stream().equals(stream))
            .mapToLong(o -> o.head())
            .sum();
    if (diskIsTrusted) {
      assertThat(stored)
          .as("ACKED_IS_DURABLE at " + site.name)
          .isGreaterThanOrEqualTo(acknowledged());
      assertThat(stored).as("STORED_ONCE at " + site.name).isLessThanOrEqualTo(published.size());
    }
  }
}
