package dev.sluice.benchmarks.wide;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Odd inputs, from a publisher at one broker to a subscriber at the next, at a usual size and at
 * ten times it. The time should grow no faster than the size.
 */
public final class ShapesBenchmark implements Benchmark {
  private static final Target LINEAR = Target.atMost(15);

  @Override
  public String name() {
    return "shapes";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    for (Shape.Family family : Shape.FAMILIES) {
      int size = family.usualSize() / (quick ? 10 : 1);
      int repeats = quick ? 1 : 3;
      Figure usual = Figure.measure(" s", 0, repeats, () -> seconds(family.ofSize().apply(size)));
      Figure large =
          Figure.measure(" s", 0, repeats, () -> seconds(family.ofSize().apply(10 * size)));
      report.compare(
          "%,d %s".formatted(10 * size, family.name()), large, "a tenth as many", usual, LINEAR);
    }
  }

  /** Times subscribing, publishing and delivering, on fresh brokers. */
  private static double seconds(Shape shape) throws Exception {
    List<Reading> readings =
        IntStream.range(0, shape.readings()).mapToObj(shape.reading()).toList();
    try (Rig rig = new Rig()) {
      SluiceBroker hq = SluiceBroker.start(rig, "hq", List.of());
      ThinPeer sensors = rig.own(SluiceBroker.start(rig, "site", List.of(hq.port())).connect());
      ThinPeer reader = rig.own(hq.connect());
      hq.awaitNetworkOf(2);
      AtomicLong right = new AtomicLong();

      long startNanos = System.nanoTime();
      reader.subscribeAll(
          IntStream.range(0, shape.streams()).mapToObj(i -> "SELECT * FROM s" + i).toList(),
          SubscribeOptions.defaults(),
          rows -> {
            for (int i = 0; i < rows.size(); i++) {
              Reading row = rows.reading(i);
              right.addAndGet(row.equals(readings.get((int) row.getLong("n"))) ? 1 : 0);
            }
          });
      List<Publisher> publishers =
          IntStream.range(0, shape.publishers())
              .mapToObj(i -> sensors.publisher("s" + i % shape.streams()))
              .toList();
      for (int n = 0; n < readings.size(); n++) {
        Publisher publisher = publishers.get(n % publishers.size());
        publisher.publish(readings.get(n));
        if (shape.singly()) {
          publisher.flush();
        }
      }
      publishers.forEach(Publisher::flush);
      Rig.await("every reading, unchanged", () -> right.get() == readings.size());
      return (System.nanoTime() - startNanos) / 1e9;
    }
  }
}
