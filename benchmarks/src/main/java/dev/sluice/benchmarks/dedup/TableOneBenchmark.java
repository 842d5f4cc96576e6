package dev.sluice.benchmarks.dedup;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.RealData;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.dedup.Baselines.Filter;
import dev.sluice.broker.dedup.filter.AdaptiveCountingFilter;
import dev.sluice.broker.dedup.filter.Allowance;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Table I of the paper on the adaptive counting filter: four filters, each alone, with nothing to
 * confirm its "maybe". Each is asked about every read, and then given those that are truly new.
 */
public final class TableOneBenchmark implements Benchmark {

  private static final Duration TAG_SPAN = Duration.ofDays(7);
  private static final int BYTES_PER_LIVE_KEY = 12;
  private static final double ERROR_RATE = 0.001;
  private static final int GROWTH = 64;

  /** Percentages of all reads judged rightly, and of new reads taken for repeats. */
  private record Score(Figure accuracy, Figure falsePositives, Figure time) {}

  @Override
  public String name() {
    return "dedup";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    table(report, "generated keys", Reads.generated(1_000_000));
    Optional<Path> file = RealData.find("fish-tags.csv.gz", report, "Table I, tag reads", 3);
    if (file.isPresent()) {
      table(report, "tag reads", Reads.ofTagHistory(file.get(), TAG_SPAN));
    }
  }

  private static void table(Report report, String name, Reads reads) {
    report.note(
        "Table I, %s: %,d reads, %,d new, at most %,d live"
            .formatted(name, reads.hashes.length, reads.kept, reads.liveKeys));
    int live = reads.liveKeys;
    int bytes = BYTES_PER_LIVE_KEY * live;
    show(report, "Bloom", score(reads, () -> new Baselines.Plain(bytes, reads.kept)));
    show(
        report,
        "window-based",
        score(reads, () -> new Baselines.Windowed(bytes, live, reads.span)));
    show(report, "decaying", score(reads, () -> new Baselines.Decaying(bytes, live, reads.span)));

    // Like the baselines, it is told its size, and may not grow.
    Supplier<Counting> sized = () -> new Counting(live, 0, reads.span);
    Score score = score(reads, sized);
    report.check("adaptive: accuracy", score.accuracy, Target.atLeast(99.9));
    report.check("  false positives", score.falsePositives, Target.atMost(0.1));
    report.show("  time a read", score.time);
    report.check(
        "  memory a live key", peakBytes(reads, sized.get()), Target.atMost(BYTES_PER_LIVE_KEY));

    Supplier<Counting> grown =
        () -> new Counting(Math.max(1, live / GROWTH), Long.MAX_VALUE, reads.span);
    show(report, "adaptive, from 1/" + GROWTH, score(reads, grown));
    report.show("  memory a live key", peakBytes(reads, grown.get()));
  }

  private static void show(Report report, String name, Score score) {
    report.note(
        "%-30s accuracy %.3f%%, false positives %.4f%%, %s a read"
            .formatted(name, score.accuracy.median(), score.falsePositives.median(), score.time));
  }

  private static Score score(Reads reads, Supplier<? extends Filter> maker) {
    int size = reads.hashes.length;
    double[] nanos = new double[3];
    int wronglyClaimed = 0;
    // The first pass warms up. Every pass errs alike.
    for (int pass = -1; pass < nanos.length; pass++) {
      Filter filter = maker.get();
      long start = System.nanoTime();
      wronglyClaimed = feed(reads, filter, 0, size);
      nanos[Math.max(0, pass)] = (double) (System.nanoTime() - start) / size;
    }
    return new Score(
        Figure.of("%", 100 - 100.0 * wronglyClaimed / size),
        Figure.of("%", 100.0 * wronglyClaimed / reads.kept),
        Figure.of(" ns", nanos));
  }

  /** Returns how many new reads it took for repeats. None of these filters may miss a repeat. */
  private static int feed(Reads reads, Filter filter, int from, int to) {
    int wronglyClaimed = 0;
    for (int i = from; i < to; i++) {
      boolean claimed = filter.claims(reads.hashes[i], reads.times[i]);
      if (!reads.repeats[i]) {
        wronglyClaimed += claimed ? 1 : 0;
        filter.add(reads.hashes[i], reads.times[i]);
      } else if (!claimed) {
        throw new AssertionError(filter.getClass().getSimpleName() + " missed a repeat");
      }
    }
    return wronglyClaimed;
  }

  private static Figure peakBytes(Reads reads, Counting counting) {
    long peak = 0;
    int size = reads.hashes.length;
    for (int from = 0, step = 1 + size / 10_000; from < size; from += step) {
      feed(reads, counting, from, Math.min(size, from + step));
      peak = Math.max(peak, counting.filter.bytes());
    }
    return Figure.of(" B", (double) peak / reads.liveKeys);
  }

  /** Ours, counted down from a queue. A broker keeps that queue on disk, so it is not weighed. */
  private static final class Counting implements Filter {
    private record Added(long hash, long time, int link) {}

    final AdaptiveCountingFilter filter;
    private final long span;
    private final Deque<Added> queue = new ArrayDeque<>();

    Counting(int firstKeys, long growthBytes, long span) {
      this.filter = new AdaptiveCountingFilter(firstKeys, ERROR_RATE, new Allowance(growthBytes));
      this.span = span;
    }

    @Override
    public boolean claims(long hash, long time) {
      while (!queue.isEmpty() && queue.element().time < time - span) {
        Added due = queue.remove();
        filter.remove(due.hash, due.link);
      }
      return filter.mightContain(hash);
    }

    @Override
    public void add(long hash, long time) {
      queue.add(new Added(hash, time, filter.add(hash)));
    }
  }
}
