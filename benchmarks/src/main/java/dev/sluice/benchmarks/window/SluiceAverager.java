package dev.sluice.benchmarks.window;

import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.client.Publisher;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.List;

/** One broker, a publisher, and a subscriber to a window query. */
final class SluiceAverager implements Averager {
  private static final String QUERY =
      "SELECT device, count(*) AS n, avg(temperature) AS mean FROM readings"
          + " WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY device";

  private final Publisher publisher;
  private final Reading[] readings;

  SluiceAverager(Rig rig, Minute minute) throws Exception {
    SluiceBroker broker = SluiceBroker.start(rig, "site", List.of());
    rig.own(broker.connect())
        .subscribe(
            QUERY,
            row ->
                minute.onMean(
                    row.getInstant("@window_start").toEpochMilli(),
                    row.getString("device"),
                    row.getLong("n"),
                    row.getDouble("mean")));
    publisher = rig.own(broker.connect()).publisher("readings");
    readings = minute.samples.stream().map(Sample::toReading).toArray(Reading[]::new);
  }

  @Override
  public void publish(int index, long timeMillis) {
    publisher.publish(readings[index].at(Instant.ofEpochMilli(timeMillis)));
  }

  @Override
  public void flush() {
    publisher.flush();
  }
}
