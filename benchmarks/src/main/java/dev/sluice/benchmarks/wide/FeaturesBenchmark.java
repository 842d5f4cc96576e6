package dev.sluice.benchmarks.wide;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Each feature through each interface, with and without TLS. The SDK publishes, and a trial ends
 * when the subscriber has all its rows. No interface should be ten times slower than the SDK.
 */
public final class FeaturesBenchmark implements Benchmark {
  private static final int READINGS = 200_000;
  private static final int BATCH_READINGS = 2_000;
  private static final long SETTLE_MILLIS = 100;
  private static final Target A_TENTH = Target.atLeast(0.1);

  private int streams;

  @Override
  public String name() {
    return "features";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    List<Batch> batches =
        IntStream.range(0, READINGS / BATCH_READINGS / (quick ? 10 : 1))
            .mapToObj(i -> IntStream.range(i * BATCH_READINGS, (i + 1) * BATCH_READINGS))
            .map(numbers -> Batch.of(numbers.mapToObj(Feature::reading).toList()))
            .toList();
    for (boolean tls : List.of(false, true)) {
      try (Rig rig = new Rig()) {
        Reader.Site site = Reader.start(rig, tls);
        ThinPeer sensors = rig.own(site.broker().connect());
        for (Feature feature : Feature.ALL) {
          Figure sdk = null;
          for (Reader reader : site.readers()) {
            Figure rate =
                Figure.measure(
                    "/s",
                    sdk == null ? 1 : 0,
                    quick ? 1 : 3,
                    () -> rate(sensors, batches, feature, reader));
            String row = "%s, %s%s".formatted(feature.name(), reader.name(), tls ? ", TLS" : "");
            if (sdk == null) {
              sdk = rate;
            } else {
              report.compare(row, rate, "SDK", sdk, A_TENTH);
            }
          }
        }
      }
    }
  }

  @SuppressWarnings("try") // The subscription needs only to be closed.
  private double rate(ThinPeer sensors, List<Batch> batches, Feature feature, Reader reader)
      throws Exception {
    String stream = "s" + ++streams;
    int readings = batches.size() * BATCH_READINGS;
    long wanted = feature.rows().applyAsLong(readings);
    AtomicLong rows = new AtomicLong();
    double seconds;
    Rig.await("the last subscriber to go", () -> sensors.status().getSubscribersCount() == 0);
    try (AutoCloseable subscription =
            reader.opener().open(feature.sql().replace("STREAM", stream), rows);
        Publisher publisher = sensors.publisher(stream)) {
      Rig.await(reader.name() + " to subscribe", () -> sensors.status().getSubscribersCount() == 1);
      Thread.sleep(SETTLE_MILLIS);
      long startNanos = System.nanoTime();
      batches.forEach(publisher::publish);
      Rig.await(
          wanted + " rows of " + feature.name() + " by " + reader.name(),
          () -> rows.get() >= wanted);
      seconds = (System.nanoTime() - startNanos) / 1e9;
    }
    if (rows.get() != wanted) {
      throw new IllegalStateException(
          "%s gave %s rows by %s, not %d".formatted(feature.name(), rows, reader.name(), wanted));
    }
    return readings / seconds;
  }
}
