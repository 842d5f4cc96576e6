package dev.sluice.benchmarks.endurance;

import static java.util.stream.Collectors.joining;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.benchmarks.rig.Server;
import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * A small broker stores a great backlog while its link is cut, then delivers it to a subscriber at
 * another. Its memory must not grow with the backlog.
 */
public final class OutageBenchmark implements Benchmark {
  static final Map<String, String> SMALL_HEAP = Map.of("JAVA_OPTS", "-Xmx256m");
  private static final String STREAM = "readings";
  private static final long SEED = 1;
  private static final long READINGS = 50_000_000;
  private static final int IDLE_CLIENTS = 10_000;
  private static final int TENTHS = 10;
  private static final int TARGETS_A_RUN = 4;

  /** What the second half of a phase may hold, for each byte of its first half. */
  private static final Target FLAT = Target.atMost(1.1);

  @Override
  public String name() {
    return "outage";
  }

  @Override
  public List<String> jvmFlags() {
    return List.of("-Xmx512m", "-XX:+UseSerialGC");
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    // The run with idle clients does all that the other does.
    List<Integer> crowds = quick ? List.of(IDLE_CLIENTS) : List.of(0, IDLE_CLIENTS);
    if (!Server.hasMemoryFigures()) {
      report.skip("outage", TARGETS_A_RUN * crowds.size(), "it reads Linux's /proc");
      return;
    }
    for (int clients : crowds) {
      report.note(
          "%s readings, %d idle clients".formatted(Figure.format((double) READINGS), clients));
      try (Rig rig = new Rig()) {
        endure(rig, report, clients);
      }
    }
  }

  private static void endure(Rig rig, Report report, int clients) throws Exception {
    Meter link = new Meter(rig);
    SluiceBroker hq = SluiceBroker.start(rig, "hq", List.of(), SMALL_HEAP);
    Server hqServer = rig.lastServer();
    List<Integer> peers = List.of(link.relayTo(hq.port()));
    SluiceBroker site = SluiceBroker.start(rig, "site", peers, SMALL_HEAP);
    Server siteServer = rig.lastServer();
    IdleClients idle = rig.own(new IdleClients());
    idle.connect(site.port(), clients);

    hq.awaitNetworkOf(2);
    InOrder delivered = new InOrder();
    SubscribeOptions options =
        SubscribeOptions.defaults()
            .onNotice(outage -> {})
            .onError(delivered.failure::completeExceptionally);
    rig.own(hq.connect()).subscribe("SELECT * FROM " + STREAM, options, delivered);
    Publisher publisher = rig.own(site.connect()).publisher(STREAM);
    Iterator<Sample> samples = Sample.endless(SEED).iterator();
    // One reading before the outage puts a flow on the link.
    publisher.publish(samples.next().toReading());
    delivered.await(1);
    link.cut();
    hq.awaitNetworkOf(1);

    Memory siteStoring = new Memory("site, cut off", siteServer);
    Memory hqWaiting = new Memory("hq, cut off", hqServer);
    for (int tenth = 1; tenth <= TENTHS; tenth++) {
      for (long i = 0; i < READINGS / TENTHS; i++) {
        publisher.publish(samples.next().toReading());
      }
      publisher.flush();
      siteStoring.sample();
      hqWaiting.sample();
    }
    if (delivered.count.get() != 1) {
      throw new IllegalStateException("readings crossed a link that was cut");
    }

    link.mend();
    Memory siteSending = new Memory("site, catching up", siteServer);
    Memory hqReceiving = new Memory("hq, catching up", hqServer);
    for (int tenth = 1; tenth <= TENTHS; tenth++) {
      delivered.await(1 + READINGS / TENTHS * tenth);
      siteSending.sample();
      hqReceiving.sample();
    }
    // One after it shows that nothing is repeated at the backlog's end.
    publisher.publish(samples.next().toReading());
    delivered.await(READINGS + 2);
    if (idle.connected() != clients) {
      throw new IllegalStateException("only " + idle.connected() + " idle clients are left");
    }

    for (Memory memory : List.of(siteStoring, hqWaiting, siteSending, hqReceiving)) {
      memory.report(report);
    }
    report.show("site, at its peak", Figure.of("B", siteServer.peakResidentBytes()));
    report.show("hq, at its peak", Figure.of("B", hqServer.peakResidentBytes()));
  }

  /** Holds each delivered reading against the one that was published in its place. */
  private static final class InOrder implements Consumer<Reading> {
    private final Iterator<Sample> expected = Sample.endless(SEED).iterator();
    private final AtomicLong count = new AtomicLong();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();

    @Override
    public void accept(Reading reading) {
      Sample next = expected.next();
      if (!next.equals(Sample.of(reading))) {
        throw new IllegalStateException("reading %s is %s, not %s".formatted(count, reading, next));
      }
      count.setRelease(count.getPlain() + 1);
    }

    void await(long readings) throws Exception {
      Rig.await("reading " + readings, () -> count.get() >= readings || failure.isDone());
      if (failure.isDone()) {
        failure.join();
      }
    }
  }

  /** One broker's resident memory, at each tenth of a phase. */
  private static final class Memory {
    private final String row;
    private final Server server;
    private final List<Double> bytes = new ArrayList<>();

    Memory(String row, Server server) {
      this.row = row;
      this.server = server;
    }

    void sample() throws IOException {
      bytes.add(server.residentBytes());
    }

    void report(Report report) {
      Figure growth =
          Figure.of(
              "x",
              Collections.max(bytes.subList(TENTHS / 2, TENTHS))
                  / Collections.max(bytes.subList(0, TENTHS / 2)));
      report.check(row + ", growth", growth, FLAT);
      report.note(
          bytes.stream()
              .map(each -> "%.0f".formatted(each / 1e6))
              .collect(joining(" ", "  MB at each tenth: ", "")));
    }
  }
}
