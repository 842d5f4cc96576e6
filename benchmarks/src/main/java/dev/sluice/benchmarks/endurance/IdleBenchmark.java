package dev.sluice.benchmarks.endurance;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Credentials;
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
  private static final String JOIN =
      "SELECT a.device FROM readings a JOIN readings b WITHIN 1 HOUR ON a.device = b.device";
  private static final List<String> ALL = List.of(FILTER, WINDOW, DEDUP, JOIN);

  /** Six of a TLS link's pings. Over fewer, one more or less would decide the verdict. */
  private static final Duration SPAN = Duration.ofSeconds(150);

  private record Case(String row, List<String> queries, boolean tls) {}

  private static final List<Case> CASES =
      List.of(
          new Case("a filter", List.of(FILTER), false),
          new Case("a window", List.of(WINDOW), false),
          new Case("DEDUP", List.of(DEDUP), false),
          new Case("a join", List.of(JOIN), false),
          new Case("all together", ALL, false),
          new Case("all together, with TLS", ALL, true));

  @Override
  public String name() {
    return "idle";
  }

  @Override
  public boolean sleeps() {
    return true;
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    try (Rig rig = new Rig()) {
      // They mostly sleep, so they run side by side.
      List<Meter> links = new ArrayList<>();
      for (Case each : CASES) {
        links.add(linkWith(rig, each, links.size()));
      }
      List<Long> before = new ArrayList<>();
      for (Meter link : links) {
        before.add(link.settledBytes());
      }
      Thread.sleep(SPAN.toMillis());
      for (int i = 0; i < CASES.size(); i++) {
        double bytes = (double) (links.get(i).settledBytes() - before.get(i));
        Figure hourly = Figure.of("B/h", bytes * Duration.ofHours(1).dividedBy(SPAN));
        report.check(CASES.get(i).row, hourly, Target.atMost(10_000));
      }
    }
  }

  /** Returns a link over which each query has had a row. */
  private static Meter linkWith(Rig rig, Case setting, int number) throws Exception {
    List<String> queries = setting.queries;
    Meter link = new Meter(rig);
    SluiceBroker hq = start(rig, setting, "hq" + number, List.of());
    SluiceBroker site = start(rig, setting, "site" + number, List.of(link.relayTo(hq.port())));
    hq.awaitNetworkOf(2);
    ThinPeer subscriber = rig.own(hq.connect());
    AtomicInteger rows = new AtomicInteger();
    queries.forEach(query -> subscriber.subscribe(query, row -> rows.incrementAndGet()));
    rig.own(site.connect()).publisher("readings").publish(Sample.generate(1, 1).get(0).toReading());
    Rig.await("a row for each query", () -> rows.get() == queries.size());
    return link;
  }

  private static SluiceBroker start(Rig rig, Case setting, String name, List<Integer> peerPorts)
      throws Exception {
    return setting.tls
        ? new Credentials(rig).start(name, peerPorts)
        : SluiceBroker.start(rig, name, peerPorts);
  }
}
