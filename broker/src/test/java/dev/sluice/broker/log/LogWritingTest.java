package dev.sluice.broker.log;

import static dev.sluice.broker.log.Log.Outcome.STORED;
import static dev.sluice.broker.log.LogDriver.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.proto.wire.Epoch;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Column;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogWritingTest {
  private final SplittableRandom random = new SplittableRandom(1);
  private MemoryStore store = new MemoryStore();
  private LogDriver driver;

  @BeforeEach
  void restart() throws IOException {
    store = store.crash(random);
    driver = new LogDriver(store, random.nextLong());
  }

  @Test
  void oneSyncAndOneRecordServeAllWhoWait() {
    int syncs = store.syncs();
    for (int i = 0; i < 100; i++) {
      driver.append(i, 1, counting(i, i + 1));
    }
    assertThat(driver.outcomes).isEmpty();
    driver.settle();

    assertThat(store.syncs()).isEqualTo(syncs + 1);
    assertThat(driver.commits).hasSize(1);
    assertThat(driver.outcomes).hasSize(100).containsOnly(STORED);
    assertThat(driver.readings()).isEqualTo(counting(0, 100).readings());
  }

  @Test
  void publishersThatMayBeForgottenAreKeptForTheirTimeAndDoNotPileUp() throws IOException {
    Duration day = Duration.ofDays(1);
    driver.store(-1, 1, counting(0, 1));
    long bytesAfterOneDay = 0;
    for (int hour = 0; hour < 24 * 10; hour++) {
      driver.log.forgetPublisher(hour, day);
      driver.store(hour, 1, Batch.EMPTY);
      assertThat(Layout.readSequence(store, Math.max(0, hour - 23))).isEqualTo(1);
      driver.pass(Duration.ofHours(1).toNanos());
      bytesAfterOneDay = hour == 24 ? store.bytes() : bytesAfterOneDay;
    }

    assertThat(store.bytes()).isLessThanOrEqualTo(bytesAfterOneDay);
    assertThat(driver.store(0, 2, Batch.EMPTY)).isNotEqualTo(STORED);
    assertThat(driver.store(-1, 2, Batch.EMPTY)).isEqualTo(STORED);
  }

  @Test
  void aRetryIsStoredOnceWhetherItsOriginalIsQueuedStoredOrFromBeforeARestart() throws IOException {
    driver.append(7, 1, counting(0, 3));
    assertThat(driver.store(7, 1, counting(0, 3))).isEqualTo(STORED);
    assertThat(driver.store(7, 1, counting(0, 3))).isEqualTo(STORED);
    restart();
    assertThat(driver.store(7, 1, counting(0, 3))).isEqualTo(STORED);

    assertThat(driver.readings()).isEqualTo(counting(0, 3).readings());
  }

  @Test
  void aRetryIsKnownAfterItsPublisherHasLeftTheCache() {
    for (int publisher = 0; publisher <= LogWriter.MAX_CACHED_PUBLISHERS; publisher++) {
      driver.append(publisher, 1, counting(0, 1));
    }
    driver.settle();

    assertThat(driver.store(0, 1, counting(0, 1))).isEqualTo(STORED);
    assertThat(driver.origin().head()).isEqualTo(LogWriter.MAX_CACHED_PUBLISHERS + 1);
  }

  @Test
  void aFailedSyncRefusesTheBatchItsRetryAndItsSuccessorsButNotWhatWasStored() throws IOException {
    driver.store(7, 1, counting(0, 1));
    restart();
    store.failSyncs(true);
    driver.append(7, 2, counting(1, 9));
    assertThat(driver.store(7, 2, counting(1, 9)).refusal()).contains("Input/output error");
    assertThat(driver.store(7, 2, counting(1, 9)).refusal()).contains("Input/output error");
    assertThat(driver.store(7, 1, counting(0, 1))).isEqualTo(STORED);
    assertThat(driver.commits).isEmpty();

    store.failSyncs(false);
    assertThat(driver.store(7, 3, counting(9, 10)).refusal()).contains("expects", "batch 2");
    assertThat(driver.store(8, 1, counting(1, 12))).isEqualTo(STORED);
    restart();
    assertThat(driver.readings()).isEqualTo(counting(0, 12).readings());
    assertThat(driver.store(7, 2, counting(12, 13))).isEqualTo(STORED);
    assertThat(driver.origin().head()).isEqualTo(13);
  }

  @Test
  void aFullDiskStillServesReadsAndKeepsMemosForLater() throws IOException {
    driver.log.remember("gone", new byte[] {1});
    driver.store(7, 1, counting(0, 2));
    store.failWrites(true);
    driver.log.remember("gone", null);
    driver.log.remember("kept é", new byte[] {2});
    assertThat(driver.store(7, 2, counting(2, 3)).refusal()).contains("No space left");
    assertThat(driver.readings()).hasSize(2);

    store.failWrites(false);
    assertThat(driver.store(7, 2, counting(2, 3))).isEqualTo(STORED);
    restart();
    assertThat(driver.log.remembered()).containsOnlyKeys("kept é");
    assertThat(driver.log.remembered().get("kept é")).containsExactly(2);
  }

  @Test
  void aSequenceNumberOfZeroIsNeverAcknowledged() {
    assertThat(driver.store(7, 0, counting(0, 1)).refusal()).contains("out of turn");
  }

  @Test
  void aBatchTooLargeToStoreIsRefusedAlone() {
    Column wide = Column.constant(4096, 1L);
    List<String> names = IntStream.range(0, 2000).mapToObj(i -> "f" + i).toList();
    driver.append(1, 1, counting(0, 1));
    driver.append(2, 1, Batch.of(4096, names, Collections.nCopies(names.size(), wide)));
    driver.append(3, 1, counting(1, 2));
    driver.settle();

    assertThat(driver.outcomes).map(STORED::equals).containsExactly(true, false, true);
    assertThat(driver.readings()).isEqualTo(counting(0, 2).readings());
  }

  @Test
  void anEmptyBatchTakesItsTurnAndNoPosition() {
    assertThat(driver.store(7, 1, Batch.EMPTY)).isEqualTo(STORED);
    assertThat(driver.store(7, 2, counting(0, 1))).isEqualTo(STORED);
    assertThat(driver.origin().head()).isEqualTo(1);
  }

  @Test
  void aCopiedDiskBranchesOffWhereItWasCopied() throws IOException {
    driver.store(7, 1, counting(0, 5));
    long brokerId = driver.log.brokerId();
    MemoryStore backup = store.copy();
    driver.store(7, 2, counting(5, 8));
    restart();
    Lineage restored = new LogDriver(backup, 99).origin().lineage();

    assertThat(driver.log.brokerId()).isEqualTo(brokerId);
    assertThat(driver.origin().lineage().epochs()).map(Epoch::getStart).containsExactly(0L, 8L);
    assertThat(driver.origin().lineage().agreesUpTo(restored)).isEqualTo(5);
  }

  @Test
  void aLogThatCannotBeWrittenServesWhatItHasAndStoresItsEpochWithItsNextReading()
      throws IOException {
    MemoryStore full = new MemoryStore();
    new LogDriver(full, 1).store(1, 1, counting(0, 3));
    full.failWrites(true);
    LogDriver opened = new LogDriver(full, 2);
    assertThat(opened.readings()).hasSize(3);
    full.failWrites(false);
    opened.store(1, 2, counting(3, 4));
    assertThat(
            new LogDriver(full.copy(), 3).origin().lineage().agreesUpTo(opened.origin().lineage()))
        .isEqualTo(4);
  }

  @Test
  void aNewLogThatCannotBeWrittenDoesNotOpen() {
    MemoryStore full = new MemoryStore();
    full.failSyncs(true);
    assertThatThrownBy(() -> new LogDriver(full, 1)).isInstanceOf(IOException.class);
  }

  @Test
  void readingsWithNoTimeTakeAnArrivalThatNeverRunsBackward() throws IOException {
    driver.pass(5000);
    driver.store(7, 1, Batch.of(List.of(Reading.of().at(Instant.EPOCH), Reading.of("n", 1))));
    driver.wallNanos = 100;
    driver.pass(10);
    driver.store(7, 2, counting(0, 1));
    restart();
    driver.pass(1);
    driver.store(7, 3, counting(0, 1));
    driver.wallNanos = 9000;
    driver.store(7, 4, counting(0, 1));

    assertThat(driver.read(0, 5, LogDriver.ALL).batch().meta(Meta.TIME).words())
        .startsWith(0, 5000, 5010, 5011, 9000);
  }

  @Test
  void batchesWithDifferentFieldsDoNotBlowUpWhenJoined() {
    long published = 0;
    for (int i = 0; i < 3000; i++) {
      Batch batch = Batch.of(List.of(Reading.of("field" + i, i)));
      published += batch.weight();
      driver.append(7, i + 1, batch);
    }
    driver.settle();

    List<Log.Range> ranges = driver.ranges(driver.origin());
    assertThat(driver.commits.stream().mapToLong(c -> c.batch().weight()).sum())
        .isLessThan(3 * published);
    assertThat(ranges.stream().mapToLong(range -> range.batch().weight()).sum())
        .isLessThan(5 * published);
    assertThat(ranges).allMatch(range -> range.batch().weight() < BatchBuilder.FULL_BYTES);
    assertThat(driver.readings().get(2999)).isEqualTo(Reading.of("field2999", 2999));
  }
}
