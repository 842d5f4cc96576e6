package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Artemis;
import dev.sluice.benchmarks.contender.Contender;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The bytes between two brokers for each published reading, when one in twenty is wanted. */
public final class LinkBenchmark implements Benchmark {
  private static final Filter WANTED = Filter.hotterThan(0, 94.99);
  private static final long TRICKLE_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private record Bytes(Figure fullRate, Figure trickle) {}

  @Override
  public String name() {
    return "link";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Bytes ours;
    try (Rig rig = new Rig()) {
      Meter meter = new Meter(rig);
      ours = new Link(Sluice.chain(rig, meter, 1), meter).measure(quick);
    }
    Bytes peer;
    try (Rig rig = new Rig()) {
      Meter meter = new Meter(rig);
      peer = new Link(Artemis.bridged(rig, meter, WANTED), meter).measure(quick);
    }
    String bridge = "Artemis's bridge";
    report.compare("full rate", ours.fullRate(), bridge, peer.fullRate(), Target.atMost(0.1));
    report.compare("100 a second", ours.trickle(), bridge, peer.trickle(), Target.atMost(0.25));
  }

  /** One system's link. No reading is published twice, since a compressor would notice. */
  private static final class Link {
    private final Contender contender;
    private final Meter meter;
    private final Ledger ledger = new Ledger();
    private long seed;

    Link(Contender contender, Meter meter) {
      this.contender = contender;
      this.meter = meter;
    }

    Bytes measure(boolean quick) throws Exception {
      contender.subscribe(List.of(WANTED), ledger);
      int repeats = quick ? 1 : 3;
      // The trickle goes first, so that it gains nothing from what the link has learnt in bulk.
      bytesPerReading(100, 0);
      Figure trickle =
          Figure.measure(
              " B", 0, repeats, () -> bytesPerReading(quick ? 200 : 800, TRICKLE_GAP_NANOS));
      Figure fullRate =
          Figure.measure(" B", 0, repeats, () -> bytesPerReading(quick ? 20_000 : 200_000, 0));
      return new Bytes(fullRate, trickle);
    }

    private double bytesPerReading(int count, long gapNanos) throws Exception {
      List<Sample> samples = Sample.generate(count, ++seed);
      Contender.Feed feed = contender.prepare(samples);
      long before = meter.settledBytes();
      long start = System.nanoTime();
      for (int i = 0; i < count; i++) {
        if (gapNanos > 0) {
          TimeUnit.NANOSECONDS.sleep(start + i * gapNanos - System.nanoTime());
        }
        feed.publish(i);
      }
      feed.flush();
      ledger.await(Ledger.answer(List.of(WANTED), samples), 1);
      return (double) (meter.settledBytes() - before) / count;
    }
  }
}
