package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceSite;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** How a site over Kafka divides its work as it grows, and how long it stops when a broker ends. */
public final class SiteBenchmark implements ClientsBenchmark {
  private static final String STREAM = "readings";
  private static final int PUBLISHERS = 32;
  private static final int BATCH = 2048;
  private static final Filter HOT = Filter.hotterThan(0, 95);

  /** The busiest broker's share may be this much more than an equal one. */
  private static final double EVEN = 1.1;

  private final List<Sample> samples = new ArrayList<>();

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    samples.addAll(Sample.generate(BATCH, 1));
    try (Rig rig = new Rig()) {
      SluiceSite site = new SluiceSite(rig);
      for (int brokers : List.of(1, 2, 4)) {
        divide(site.growTo(brokers), report, quick ? 2 : 60);
      }
      report.show("one reading, to its callback", timeLoneReadings(site, quick ? 10 : 100));
      try (Load load = new Load(site)) {
        load.round(1);
        report.show("a round, nothing failing", Figure.measure(" s", 1, 5, () -> load.round(1)));
        Figure killed = Figure.measure(" s", 0, quick ? 1 : 2, () -> failOver(site, load, true));
        report.show("failover after kill -9", killed);
        report.show("handover after SIGTERM", Figure.of(" s", failOver(site, load, false)));
      }
    }
  }

  private void divide(SluiceSite site, Report report, int laps) throws Exception {
    List<SluiceSite.Member> members = site.members();
    try (Load load = new Load(site)) {
      load.round(laps);
      double[] stored = each(members, member -> member.counter("readings_stored"));
      double[] cpu = each(members, member -> member.server().cpuSeconds());
      load.round(laps);
      stored = minus(each(members, member -> member.counter("readings_stored")), stored);
      cpu = minus(each(members, member -> member.server().cpuSeconds()), cpu);

      String row = members.size() + (members.size() == 1 ? " broker" : " brokers");
      double total = Arrays.stream(stored).sum();
      report.check(
          row + ", most stored",
          Figure.of("%", 100 * Arrays.stream(stored).max().orElseThrow() / total),
          Target.atMost(Math.min(100, 100 * EVEN / members.size())));
      double[] nanos = Arrays.stream(cpu).map(seconds -> seconds * 1e9 / total).toArray();
      report.show(row + ", CPU of each", Figure.of(" ns a reading", nanos));
    }
  }

  private static Figure timeLoneReadings(SluiceSite site, int count) throws Exception {
    try (ThinPeer peer = site.connect(0)) {
      Semaphore delivered = new Semaphore(0);
      peer.subscribe("SELECT * FROM lone", row -> delivered.release());
      Publisher publisher = peer.publisher("lone");
      return Figure.measure(
          " ms",
          count / 2,
          count,
          () -> {
            long start = System.nanoTime();
            publisher.publish(Reading.of("n", 1));
            delivered.acquire();
            return (System.nanoTime() - start) / 1e6;
          });
    }
  }

  private static double failOver(SluiceSite site, Load load, boolean forcibly) throws Exception {
    site.endFirst(forcibly);
    // A broker that is stopping goes on for a moment, so the longest of several rounds counts.
    double longest = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < 3e9; ) {
      longest = Math.max(longest, load.round(1));
    }
    site.awaitEqualShares();
    return longest;
  }

  private static double[] each(
      List<SluiceSite.Member> members, ToDoubleFunction<SluiceSite.Member> figure) {
    return members.stream().mapToDouble(figure).toArray();
  }

  private static double[] minus(double[] after, double[] before) {
    return IntStream.range(0, after.length).mapToDouble(i -> after[i] - before[i]).toArray();
  }

  /** Publishers dealt among the brokers, and a subscriber at the first. */
  private final class Load implements AutoCloseable {
    private final List<ThinPeer> peers;
    private final List<Publisher> publishers;
    private final Batch batch = Batch.of(samples.stream().map(Sample::toReading).toList());
    private final Ledger answer = Ledger.answer(List.of(HOT), samples);
    private final Ledger ledger = new Ledger();

    Load(SluiceSite site) {
      peers = IntStream.range(0, site.members().size()).mapToObj(site::connect).toList();
      publishers =
          IntStream.range(0, PUBLISHERS)
              .mapToObj(i -> peers.get(i % peers.size()).publisher(STREAM))
              .toList();
      peers.get(0).subscribe(HOT.sql(STREAM), row -> ledger.enter(HOT.id(), Sample.of(row)));
    }

    /** Has each publish so many batches, and returns the seconds until every row has come. */
    double round(int laps) {
      long start = System.nanoTime();
      for (int lap = 0; lap < laps; lap++) {
        publishers.forEach(publisher -> publisher.publish(batch));
      }
      publishers.stream().map(Publisher::flushAsync).toList().forEach(CompletableFuture::join);
      ledger.await(answer, (long) laps * PUBLISHERS);
      return (System.nanoTime() - start) / 1e9;
    }

    @Override
    public void close() {
      peers.forEach(ThinPeer::close);
    }
  }
}
