package dev.sluice.broker.log;

import static dev.sluice.broker.log.LogDriver.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.broker.log.Log.Range;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogReadingTest {
  private final MemoryStore store = new MemoryStore();
  private LogDriver driver;

  @BeforeEach
  void open() throws IOException {
    driver = new LogDriver(store, 1);
  }

  @Test
  void aReadMayStartAndEndInsideRecordsAndHasOnlyTheWantedColumns() {
    for (int i = 0; i < 3; i++) {
      List<Reading> readings =
          IntStream.range(10 * i, 10 * i + 10).mapToObj(n -> Reading.of("n", n, "x", "y")).toList();
      driver.store(7, i + 1, Batch.of(readings));
    }
    Range range = driver.read(7, 23, new Log.Wanted("n"::equals, false));

    assertThat(range.to()).isEqualTo(23);
    assertThat(range.batch().readings()).isEqualTo(counting(7, 23).readings());
    assertThat(range.batch().meta(Meta.TIME)).isNull();
    assertThat(range.batch().meta(Meta.POSITION).words()).startsWith(7, 8).endsWith(22);
    assertThatThrownBy(() -> driver.read(7, 31, LogDriver.ALL))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void recordsOfOneReadingReplayInLargeBatches() {
    storeRecords(10_000, 1);

    assertThat(driver.ranges(driver.origin())).hasSizeBetween(3, 6);
    assertThat(driver.readings()).isEqualTo(counting(0, 10_000).readings());
  }

  @Test
  void seeksFindWhatAScanWouldInLogarithmicallyManySteps() {
    SplittableRandom random = new SplittableRandom(3);
    int count = 4000;
    long[] times = new long[count];
    long[] arrivals = new long[count];
    for (int i = 0; i < count; i++) {
      driver.pass(random.nextInt(3));
      arrivals[i] = driver.wallNanos;
      times[i] = i + random.nextLong(-50, 50);
      driver.store(
          7, i + 1, Batch.of(List.of(Reading.of().at(Instant.ofEpochSecond(0, times[i])))));
    }
    int scans = store.scans();
    for (int probe = 0; probe < 200; probe++) {
      long bound = random.nextInt(-100, count + 200);
      assertThat(driver.seekTime(bound)).isEqualTo(firstAtLeast(times, bound));
      assertThat(driver.seekAge(driver.wallNanos - bound)).isEqualTo(firstAtLeast(arrivals, bound));
    }

    assertThat(store.scans() - scans).isLessThanOrEqualTo(400 * 12);
    assertThat(driver.seekAge(Long.MAX_VALUE)).isZero();
  }

  @Test
  void eachKindOfDamageIsReportedAsExactlyTheRangeItTook() throws IOException {
    storeRecords(9, 100);
    store.damage(keyEndingAt(200));
    byte[] cut = Arrays.copyOf(store.get(keyEndingAt(400)), 24);
    store.write(
        List.of(
            new Store.Change(keyEndingAt(400), cut),
            new Store.Change(keyEndingAt(600), null),
            new Store.Change(keyEndingAt(900), null)));

    assertThat(driver.ranges(driver.origin()))
        .map(Range::from, Range::to, range -> range.batch().size(), range -> range.lost() != null)
        .containsExactly(
            tuple(0L, 100L, 100, false),
            tuple(100L, 200L, 0, true),
            tuple(200L, 300L, 100, false),
            tuple(300L, 400L, 0, true),
            tuple(400L, 500L, 100, false),
            tuple(500L, 600L, 0, true),
            tuple(600L, 800L, 200, false),
            tuple(800L, 900L, 0, true));
    assertThat(driver.read(150, 160, LogDriver.ALL).lost()).contains("checksum mismatch");
  }

  @Test
  void aSeekPassesDamageOnlyIfItCannotHoldWhatIsSought() {
    storeRecords(9, 100);
    store.damage(keyEndingAt(500));

    assertThat(driver.seekTime(2)).isEqualTo(200);
    assertThat(driver.seekTime(4)).isEqualTo(400);
    assertThat(driver.seekTime(5)).isEqualTo(400);
    assertThat(driver.seekTime(6)).isEqualTo(600);
  }

  /** Record i arrives at time i. */
  private void storeRecords(int count, long rows) {
    for (int i = 0; i < count; i++) {
      driver.store(7, i + 1, counting(i * rows, (i + 1) * rows));
      driver.pass(1);
    }
  }

  private byte[] keyEndingAt(long end) {
    return Layout.segmentKey(driver.origin().id(), end);
  }

  private static long firstAtLeast(long[] values, long bound) {
    return Arrays.stream(values).takeWhile(value -> value < bound).count();
  }
}
