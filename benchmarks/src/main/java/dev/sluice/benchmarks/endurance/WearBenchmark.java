package dev.sluice.benchmarks.endurance;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.benchmarks.rig.Server;
import dev.sluice.client.Publisher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The bytes that a broker writes to its disk in a day of ten readings a second, scaled up. */
public final class WearBenchmark implements Benchmark {
  private static final Duration GAP = Duration.ofMillis(100);

  private record Gateway(String interval, Server server, Publisher publisher) {}

  @Override
  public String name() {
    return "wear";
  }

  @Override
  public boolean sleeps() {
    return true;
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    if (!Server.hasDiskFigures()) {
      report.skip("wear", 0, "it reads Linux's /proc");
      return;
    }
    Duration span = Duration.ofSeconds(quick ? 30 : 120);
    try (Rig rig = new Rig()) {
      // They mostly sleep, so they run side by side.
      List<Gateway> gateways = new ArrayList<>();
      for (String interval : List.of("0s", "1s", "10s")) {

        SluiceBroker broker =
            SluiceBroker.start(rig, "at" + interval, List.of(), "--sync-interval", interval);
        Publisher publisher = rig.own(broker.connect()).publisher("readings");
        gateways.add(new Gateway(interval, rig.lastServer(), publisher));
      }
      Iterator<Sample> samples = Sample.endless(1).iterator();
      // The first reading makes the stream.
      publish(gateways, samples, GAP);
      List<Double> before = new ArrayList<>();
      for (Gateway gateway : gateways) {
        before.add(gateway.server.writtenBytes());
      }
      publish(gateways, samples, span);
      for (int i = 0; i < gateways.size(); i++) {
        double bytes = gateways.get(i).server.writtenBytes() - before.get(i);
        report.show(
            "--sync-interval " + gateways.get(i).interval,
            Figure.of("B/day", bytes * Duration.ofDays(1).dividedBy(span)));
      }
    }
  }

  private static void publish(List<Gateway> gateways, Iterator<Sample> samples, Duration span)
      throws InterruptedException {
    long start = System.nanoTime();
    for (long i = 0; i < span.dividedBy(GAP); i++) {
      TimeUnit.NANOSECONDS.sleep(start + i * GAP.toNanos() - System.nanoTime());
      Sample sample = samples.next();
      gateways.forEach(gateway -> gateway.publisher.publish(sample.toReading()));
    }
    gateways.forEach(gateway -> gateway.publisher.flush());
  }
}
