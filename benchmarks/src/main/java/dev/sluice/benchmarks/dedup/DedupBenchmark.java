package dev.sluice.benchmarks.dedup;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Jvm;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.broker.dedup.kept.KeptKeys;
import dev.sluice.broker.dedup.kept.Memory;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.log.rocks.RocksStore;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.predicate.key.RowKeys;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/**
 * Ten million tag ids within one span, a fifth of them repeats of any earlier one, on one thread.
 * Making the ids is not timed; encoding and hashing them is.
 */
public final class DedupBenchmark implements Benchmark {
  private static final Duration SPAN = Duration.ofHours(1);
  private static final double ERROR_RATE = 0.001;
  private static final long BROKER_HEAP_BYTES = 1L << 30;
  private static final int BATCH_ROWS = 4096;
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final int READINGS_PER_MILLI = 4;

  /** Marks the repeats in a batch. */
  private interface Side {
    void judge(Column keys, long[] timesNanos, BitSet dropped) throws IOException;
  }

  private record Trial(double perSecond, double heapBytes, double wronglyDroppedPercent) {}

  @Override
  public String name() {
    return "dedup";
  }

  @Override
  public List<String> jvmFlags() {
    return List.of("-Xms2500m", "-Xmx2500m", "-XX:+UseParallelGC");
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    int readings = 10_000_000;
    int repeats = quick ? 1 : 3;
    try (Rig rig = new Rig()) {
      Path folder = rig.file("dedup");
      RocksStore.open(folder).close();
      try (RocksStore store = RocksStore.openScratch(folder)) {
        Scratch scratch = new Scratch(() -> store);
        List<Trial> expiring = trials(repeats, readings, () -> caffeine(true));
        List<Trial> approximate = trials(repeats, readings, () -> ours(ERROR_RATE, scratch));
        List<Trial> exact = trials(1, readings, () -> ours(0, scratch));

        report.check("exact: wrongly dropped", errors(exact), Target.atMost(0));
        report.compare("  heap", heap(exact), "Caffeine", heap(expiring), Target.atMost(0.25));
        report.show("  speed", speed(exact), "Caffeine", speed(expiring));
        report.check(
            "approximate: wrongly dropped", errors(approximate), Target.atMost(100 * ERROR_RATE));
        report.compare(
            "  speed", speed(approximate), "Caffeine", speed(expiring), Target.atLeast(2));
        report.show("  heap", heap(approximate), "Caffeine", heap(expiring));
        if (!quick) {
          List<Trial> endless = trials(1, readings, () -> caffeine(false));
          String peer = "Caffeine, no expiry";
          report.show("exact: heap", heap(exact), peer, heap(endless));
          report.show("approximate: speed", speed(approximate), peer, speed(endless));
        }
      }
    }
  }

  private static Side ours(double errorRate, Scratch scratch) {
    Memory memory = new Memory(Limits.forHeap(BROKER_HEAP_BYTES).stateBytes());
    KeptKeys kept = memory.newSet(SPAN.toNanos(), errorRate, scratch.newSpace());
    RowKeys encoded = new RowKeys();
    return (keys, times, dropped) -> {
      encoded.load(List.of(keys), keys.size());
      kept.expect(encoded, times);
      for (int row = 0; row < keys.size(); row++) {
        dropped.set(row, kept.offer(encoded, row, times[row], 0) != KeptKeys.KEPT);
      }
    };
  }

  /** Its clock is the readings' own, which also spares it the system's. */
  private static Side caffeine(boolean expiring) {
    long[] now = {0};
    Caffeine<Object, Object> settings = Caffeine.newBuilder().executor(Runnable::run);
    Cache<Object, Boolean> set =
        (expiring ? settings.expireAfterWrite(SPAN).ticker(() -> now[0]) : settings).build();
    return (keys, times, dropped) -> {
      for (int row = 0; row < keys.size(); row++) {
        now[0] = times[row];
        dropped.set(row, set.asMap().putIfAbsent(keys.objects()[row], true) != null);
      }
    };
  }

  private static List<Trial> trials(int count, int readings, Callable<Side> maker)
      throws Exception {
    trial(readings / 20, maker);
    List<Trial> trials = new ArrayList<>();
    while (trials.size() < count) {
      trials.add(trial(readings, maker));
    }
    return trials;
  }

  private static Trial trial(int readings, Callable<Side> maker) throws Exception {
    long heapBefore = Jvm.heapInUse();
    Side side = maker.call();
    SplittableRandom random = new SplittableRandom(1);
    long nanos = 0;
    long distinct = 0;
    long wronglyDropped = 0;
    for (int first = 0; first < readings; first += BATCH_ROWS) {
      int size = Math.min(BATCH_ROWS, readings - first);
      Object[] ids = new Object[size];
      long[] indexes = new long[size];
      long[] times = new long[size];
      BitSet repeats = new BitSet();
      for (int row = 0; row < size; row++) {
        repeats.set(row, (first + row) % 5 == 4);
        ids[row] = tagId(repeats.get(row) ? random.nextLong(distinct) : distinct++);
        indexes[row] = row;
        times[row] = (first + row) / READINGS_PER_MILLI * NANOS_PER_MILLI;
      }
      Column keys = Column.of(size, Kind.TEXT, indexes, ids);
      BitSet dropped = new BitSet(size);
      long start = System.nanoTime();
      side.judge(keys, times, dropped);
      nanos += System.nanoTime() - start;
      if (repeats.stream().anyMatch(row -> !dropped.get(row))) {
        throw new AssertionError("a repeat was kept");
      }
      wronglyDropped += dropped.cardinality() - repeats.cardinality();
    }
    try {
      long heapBytes = Jvm.heapInUse() - heapBefore;
      return new Trial(1e9 * readings / nanos, heapBytes, 100.0 * wronglyDropped / distinct);
    } finally {
      Reference.reachabilityFence(side);
    }
  }

  /** Multiplying by an odd number scatters the ids, and keeps them distinct. */
  private static String tagId(long number) {
    return "3DD." + HexFormat.of().toHexDigits(number * 0x9E3779B97F4A7C15L, 10);
  }

  private static Figure speed(List<Trial> trials) {
    return figure("/s", trials, Trial::perSecond);
  }

  private static Figure heap(List<Trial> trials) {
    return figure("B", trials, Trial::heapBytes);
  }

  private static Figure errors(List<Trial> trials) {
    return figure("%", trials, Trial::wronglyDroppedPercent);
  }

  private static Figure figure(String unit, List<Trial> trials, ToDoubleFunction<Trial> part) {
    return Figure.of(unit, trials.stream().mapToDouble(part).toArray());
  }
}
