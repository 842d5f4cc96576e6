package dev.sluice.benchmarks.endurance;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.client.ThinPeer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The bytes in an hour on a link whose subscriptions are open and whose sensors are silent. */
public final class IdleBenchmark implements Benchmark {
  private static final String FILTER = "SELECT * FROM readings WHERE temperature >= 0";
  private static final String WINDOW =
      "SELECT count(*) AS n FROM readings WINDOW TUMBLING (SIZE 10 SECONDS)";
  private static final String DEDUP = "SELECT * FROM readings DEDUP BY device WITHIN 60 SECONDS";

  private record Case(String row, List<String> queries) {}

  private static final List<Case> CASES =
      List.of(
          new Case("a filter", List.of(FILTER)),
          new Case("a window", List.of(WINDOW)),
          new Case("DEDUP", List.of(DEDUP)),
          new Case("all together", List.of(FILTER, WINDOW, DEDUP)));

  @Override
  public String name() {
    return "idle";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    List<Case> cases = quick ? CASES.subList(0, 1) : CASES;
    Duration span = Duration.ofSeconds(quick ? 15 : 120);
    try (Rig rig = new Rig()) {
      // They mostly sleep, so they run side by side.
      List<Meter> links = new ArrayList<>();
      for (Case each : cases) {
        links.add(linkWith(rig, each.queries, links.size()));
      }
      List<Long> before = new ArrayList<>();
      for (Meter link : links) {
        before.add(link.settledBytes());
      }
      Thread.sleep(span.toMillis());
      for (int i = 0; i < cases.size(); i++) {
        double bytes = (double) (links.get(i).settledBytes() - before.get(i));
        Figure hourly = Figure.of("B/h", bytes * Duration.ofHours(1).dividedBy(span));
        report.check(cases.get(i).row, hourly, Target.atMost(10_000));
      }
    }
  }

  /** Returns a link over which each query has had a row. */
  private static Meter linkWith(Rig rig, List<String> queries, int number) throws Exception {
    Meter link = new Meter(rig);
    SluiceBroker hq = SluiceBroker.start(rig, "hq" + number, List.of());
    SluiceBroker site = SluiceBroker.start(rig, "site" + number, List.of(link.relayTo(hq.port())));
    hq.awaitNetworkOf(2);
    ThinPeer subscriber = rig.own(hq.connect());
    AtomicInteger rows = new AtomicInteger();
    queries.forEach(query -> subscriber.subscribe(query, row -> rows.incrementAndGet()));
    rig.own(site.connect()).publisher("readings").publish(Sample.generate(1, 1).get(0).toReading());
    Rig.await("a row for each query", () -> rows.get() == queries.size());
    return link;
  }
}
