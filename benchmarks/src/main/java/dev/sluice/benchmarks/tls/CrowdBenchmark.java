package dev.sluice.benchmarks.tls;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Credentials;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Server;
import dev.sluice.client.Publisher;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Thousands of MQTT devices dial a broker that has just started, all at once and over TLS, as after
 * a power cut. None tries twice. Meanwhile one client that was there before keeps publishing, to
 * show whether the handshakes hold it up.
 */
public final class CrowdBenchmark implements Benchmark {
  private static final int DEVICES = 5000;

  @Override
  public String name() {
    return "crowd";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    for (Devices.Proof proof : Devices.Proof.values()) {
      try (Rig rig = new Rig()) {
        run(report, rig, proof);
      }
    }
  }

  private static void run(Report report, Rig rig, Devices.Proof proof) throws Exception {
    Credentials credentials = new Credentials(rig);
    int port = Rig.freePort();
    SluiceBroker broker = credentials.start("site", List.of(), "--mqtt", Rig.HOST + ":" + port);
    Devices devices = rig.own(new Devices(credentials, "site", proof, DEVICES));
    Publisher bystander = rig.own(broker.connect()).publisher("readings");
    secondsToStore(bystander);

    long start = System.nanoTime();
    CompletableFuture<Long> admitted = devices.connect(port);
    double longestWait = 0;
    do {
      longestWait = Math.max(longestWait, secondsToStore(bystander));
      Thread.sleep(10);
    } while (!admitted.isDone());
    double seconds = (System.nanoTime() - start) / 1e9;

    report.check(
        "let in, by " + proof,
        Figure.of("", admitted.join().doubleValue()),
        Target.atLeast(DEVICES));
    report.show("  until the last was in", Figure.of(" s", seconds));
    report.show("  longest publish meanwhile", Figure.of(" s", longestWait));
    if (Server.hasMemoryFigures()) {
      report.show(
          "  the broker's peak memory", Figure.of("B", rig.lastServer().peakResidentBytes()));
    }
  }

  private static double secondsToStore(Publisher publisher) {
    long start = System.nanoTime();
    publisher.publish(Reading.of("n", 1));
    publisher.flush();
    return (System.nanoTime() - start) / 1e9;
  }
}
