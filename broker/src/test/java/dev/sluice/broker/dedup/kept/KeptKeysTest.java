package dev.sluice.broker.dedup.kept;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.log.Store;
import dev.sluice.broker.log.rocks.RocksStore;
import dev.sluice.predicate.key.RowKeys;
import dev.sluice.predicate.query.Durations;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeptKeysTest {
  private static final long SECOND = Duration.ofSeconds(1).toNanos();
  private static final long YEAR = Duration.ofDays(365).toNanos();

  private final RowKeys keys = new RowKeys();

  private long offer(KeptKeys set, long key, long time, long tag) throws IOException {
    keys.load(List.of(Column.constant(1, key)), 1);
    return set.offer(keys, 0, time, tag);
  }

  private boolean keeps(KeptKeys set, long key, long time) throws IOException {
    return offer(set, key, time, 0) == KeptKeys.KEPT;
  }

  @Property(tries = 40, seed = "1")
  void agreesWithAPlainMapWhateverItsMemory(@ForAll long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    long span = List.of(0L, 7L, 60 * SECOND, Durations.MAX_NANOS).get(random.nextInt(4));
    long tick = Math.max(1, span / 60 / 10_000 * (span == Durations.MAX_NANOS ? 1 : 10_000));
    double errorRate = random.nextInt(3) == 0 ? 1e-9 : 0;
    int distinct = 1 << random.nextInt(14);
    Memory memory = new Memory(1L << random.nextInt(8, 24));
    Map<Long, NavigableMap<Long, Long>> tagsByKeyAndTime = new HashMap<>();
    try (KeptKeys set = memory.newSet(span, errorRate, new MemoryStore())) {
      for (long tag = 0, now = -2000; tag < 10_000; tag++, now += random.nextInt(2)) {
        long key = random.nextInt(distinct);
        long time =
            switch (random.nextInt(40)) {
              case 0 -> random.nextLong();
              case 1 -> Long.MAX_VALUE - random.nextInt(9);
              case 2 -> Long.MIN_VALUE + random.nextInt(9);
              case 3, 4 -> (now - random.nextInt(3000)) * tick;
              default -> (now - random.nextInt(5)) * tick;
            };
        var kept = tagsByKeyAndTime.computeIfAbsent(key, any -> new TreeMap<>());
        List<Long> near =
            Stream.of(kept.floorEntry(time), kept.higherEntry(time))
                .filter(entry -> entry != null && areWithin(entry.getKey(), time, span))
                .map(Map.Entry::getValue)
                .toList();
        long verdict = offer(set, key, time, tag);
        if (near.isEmpty()) {
          assertThat(verdict).isEqualTo(KeptKeys.KEPT);
          kept.put(time, tag);
        } else if (errorRate == 0 || verdict != KeptKeys.REPEATS_SOME) {
          assertThat(near).contains(verdict);
        }
      }
    }
    assertThat(memory.filterBytes()).isZero();
  }

  private static boolean areWithin(long a, long b, long span) {
    BigInteger distance = BigInteger.valueOf(a).subtract(BigInteger.valueOf(b)).abs();
    return distance.compareTo(BigInteger.valueOf(span)) <= 0;
  }

  @Test
  void keysLeaveTheFilterAsTheirSpanPassesThoughOneClockIsYearsAhead() throws IOException {
    KeptKeys set = new Memory(64 << 20).newSet(1000 * SECOND, 0, new MemoryStore());
    int count = 100_000;
    for (long key = 0; key < count; key++) {
      assertThat(keeps(set, key, key * SECOND + (key % 100 == 0 ? 10 * YEAR : 0))).isTrue();
    }
    assertThat(set.filterBytes()).isLessThan(100_000);
    assertThat(set.diskChecks()).isLessThan(count / 20);
    assertThat(keeps(set, 1, 1001 * SECOND)).as("a repeat that comes a day late").isFalse();
  }

  @Test
  void aCachedKeyThatLeftTheFilterAndCameBackIsJudgedByItsNewReading() throws IOException {
    KeptKeys set = new Memory(64 << 20).newSet(10, 0, new MemoryStore());
    assertThat(List.of(keeps(set, -1, 0), keeps(set, -1, 11))).containsOnly(true);
    for (long key = 0; key < 5000; key++) {
      assertThat(keeps(set, key, 100 + key)).isTrue();
    }
    assertThat(List.of(keeps(set, -1, 6000), keeps(set, -1, 6001))).containsExactly(true, false);
  }

  @Test
  void aBatchIsJudgedAsItsReadingsWouldBeOneByOne() throws IOException {
    KeptKeys set = new Memory(64 << 20).newSet(SECOND, 0, new MemoryStore());
    int distinct = 150_000;
    long[] words = LongStream.range(0, distinct + 1001).map(row -> row % distinct).toArray();
    keys.load(List.of(Column.of(words.length, Kind.INTEGER, words, new Object[0])), words.length);
    long[] verdicts = new long[words.length];
    for (int row = 0; row < words.length; row++) {
      verdicts[row] = set.offer(keys, row, 0, row);
    }
    Arrays.setAll(words, row -> row < distinct ? KeptKeys.KEPT : row - distinct);
    assertThat(verdicts).isEqualTo(words);
  }

  @Test
  void aKeyLeavesTheDiskOnceItsReadingHasExpiredAndItsSpanHasPassed() throws IOException {
    KeptKeys set = new Memory(0).newSet(10_000, 0, new MemoryStore());
    for (long key = 0; key < 30_000; key++) {
      offer(set, key, key, key);
    }
    assertThat(set.forget(tag -> tag != 7)).isTrue();
    assertThat(set.forget(tag -> true)).as("so soon again").isFalse();
    assertThat(keeps(set, 7, 7)).as("not expired").isFalse();
    assertThat(keeps(set, 25_000, 25_000)).as("within its span").isFalse();
    assertThat(List.of(keeps(set, 8, 8), keeps(set, 15_000, 15_000))).containsOnly(true);
  }

  @Test
  void keysThatOutgrowTheMemorySpillAndNoneIsDropped(@TempDir Path folder) throws IOException {
    RocksStore.open(folder).close();
    try (RocksStore store = RocksStore.openScratch(folder)) {
      spill(0, store, 0);
      spill(1e-9, store, YEAR);
    }
  }

  private void spill(double errorRate, Store store, long time) throws IOException {
    int count = 60_000;
    Memory memory = new Memory(64 << 10);
    KeptKeys set = memory.newSet(SECOND, errorRate, store);
    int kept = 0;
    for (long i = 0; i < count + count / 5; i++) {
      kept += keeps(set, i % count, time) ? 1 : 0;
    }
    assertThat(kept).isEqualTo(count);
    assertThat(set.diskChecks()).isPositive();
    assertThat(set.filterBytes()).isLessThan(128 << 10);
  }

  @Test
  void approximateHoldsItsRateAndForgetsOnlyWhatIsLongPast() throws IOException {
    double errorRate = 0.001;
    int count = 1_500_000;
    int lag = 100_000;
    KeptKeys set = new Memory(64 << 20).newSet(lag * SECOND, errorRate, new MemoryStore());
    int wronglyDropped = 0;
    int wronglyKept = 0;
    for (long key = 0; key < count; key++) {
      wronglyDropped += keeps(set, key, key * SECOND + (key % 101 == 0 ? YEAR : 0)) ? 0 : 1;
      if (key >= lag && key % 10 == 0 && (key - lag) % 101 != 0) {
        wronglyKept += keeps(set, key - lag, key * SECOND) ? 1 : 0;
      }
    }
    assertThat(wronglyDropped).isLessThanOrEqualTo((int) (count * errorRate));
    assertThat(wronglyKept).isLessThanOrEqualTo(wronglyDropped);
    assertThat(set.diskChecks()).isZero();
    assertThat(set.filterBytes()).isLessThan(6 << 20);
    assertThat(keeps(set, 1, SECOND)).as("a repeat that comes fifteen spans late").isTrue();
  }
}
