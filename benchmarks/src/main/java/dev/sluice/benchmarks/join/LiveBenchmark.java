package dev.sluice.benchmarks.join;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * What one round of a live join costs, after a short history and after one a hundred times longer.
 */
public final class LiveBenchmark implements Benchmark {
  private static final int ROUND_ROWS = 500;
  private static final int HISTORY = 10_000;

  /** Each site sees a reading a second, and one in this many has a partner. */
  private static final int ROWS_PER_PAIR = 100;

  private record Round(Figure bytes, Figure millis) {}

  private final SplittableRandom random = new SplittableRandom(1);
  private final Semaphore pairs = new Semaphore(0);
  private long published;

  @Override
  public String name() {
    return "join";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    int rounds = quick ? 7 : 11;
    try (Rig rig = new Rig()) {
      Sites sites = new Sites(rig, false);
      sites.parent.subscribe(
          "SELECT r.*, s.a AS sa, s.b AS sb FROM r JOIN s WITHIN 1 HOUR ON r.k = s.k",
          row -> pairs.release());
      publish(sites, HISTORY);
      rounds(sites, rounds);
      Round early = rounds(sites, rounds);
      publish(sites, 100 * HISTORY);
      Round late = rounds(sites, rounds);
      if (pairs.availablePermits() > 0) {
        throw new IllegalStateException("the live join gave too many pairs");
      }
      String before = "after " + Figure.format(HISTORY);
      String row = "live round after " + Figure.format(100.0 * HISTORY);
      report.compare(row, late.bytes, before, early.bytes, Target.atMost(1.25));
      report.compare(row, late.millis, before, early.millis, Target.atMost(1.25));
      report.check("publish to its last pair", late.millis, Target.atMost(1000));
    }
  }

  private Round rounds(Sites sites, int count) throws Exception {
    List<Double> bytes = new ArrayList<>();
    List<Double> millis = new ArrayList<>();
    long before = sites.meter.settledBytes();
    for (int i = 0; i < count; i++) {
      long startNanos = System.nanoTime();
      publish(sites, ROUND_ROWS);
      millis.add((System.nanoTime() - startNanos) / 1e6);
      long after = sites.meter.settledBytes();
      bytes.add((double) (after - before));
      before = after;
    }
    return new Round(Figure.of(" B", bytes), Figure.of(" ms", millis));
  }

  /** Publishes so many readings at each site, and waits for their pairs. */
  private void publish(Sites sites, int count) throws InterruptedException {
    publish(sites.r, "r", count, 1);
    publish(sites.s, "s", count, -1);
    published += count;
    if (!pairs.tryAcquire(count / ROWS_PER_PAIR, 2, TimeUnit.MINUTES)) {
      throw new IllegalStateException("the live join gave too few pairs");
    }
  }

  private void publish(ThinPeer site, String stream, int count, int sign) {
    Sites.publish(
        site,
        stream,
        LongStream.range(published, published + count)
            .mapToObj(
                n -> {
                  long key = n % ROWS_PER_PAIR == 0 ? n : sign * n;
                  return Reading.of("k", key, "a", random.nextLong(), "b", random.nextLong())
                      .at(Instant.ofEpochSecond(n));
                }));
  }
}
