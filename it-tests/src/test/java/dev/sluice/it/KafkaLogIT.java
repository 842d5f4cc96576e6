package dev.sluice.it;

import static dev.sluice.it.SharedKafka.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.kafka.KafkaOptions;
import dev.sluice.broker.kafka.Logs;
import dev.sluice.broker.log.Log;
import dev.sluice.proto.Address;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Holds a partition's log in Kafka to the contract, and Kafka to what that log assumes of it. */
class KafkaLogIT extends LogContract {
  private static final AtomicInteger SITES = new AtomicInteger();

  private final String site = "log" + SITES.incrementAndGet();
  private final List<String> spent = new CopyOnWriteArrayList<>();
  private Logs logs;
  private Logs.Open open;

  @Override
  Log open() throws IOException {
    logs = Logs.of(options(site, OptionalInt.of(1)));
    open = logs.open(0, loop, spent::add);
    return open.log();
  }

  @Override
  void drop() {
    open.close();
    logs.close();
  }

  private static KafkaOptions options(String site, OptionalInt partitions) {
    Address kafka = Address.toDial(KAFKA.servers());
    return new KafkaOptions(List.of(kafka), site, partitions, kafka, Map.of());
  }

  private String topic() {
    return KAFKA.topics("sluice-" + site + "-" + STREAM + "-").get(0);
  }

  @Test
  void aNewHolderFencesTheFormerWhoseBatchIsNeverSeen() throws IOException {
    store(7, 1, counting(0, 2));
    Log former = log;
    Logs.Open formerOpen = open;
    open = logs.open(0, loop, reason -> {});
    log = open.log();
    commits.clear();
    log.onCommit(commits::add);

    Log.Outcome late = await(done -> former.append(STREAM, 7, 2, counting(90, 99), done));
    formerOpen.close();

    assertThat(late.refusal()).isNotNull();
    assertThat(spent).singleElement().asString().contains("fenced");
    assertThat(store(7, 2, counting(2, 3))).isEqualTo(Log.Outcome.STORED);
    assertThat(numbers(0)).isEqualTo(range(0, 3));
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // The flush waits for it.
  void aTransactionLeftOpenIsAbortedAndOthersRecordsAreSkipped() throws Exception {
    store(1, 1, counting(0, 2));
    drop();
    try (Producer<byte[], byte[]> dead =
        KAFKA.producer(Map.of("transactional.id", "sluice-" + site + "-0"))) {
      dead.initTransactions();
      dead.beginTransaction();
      // If it counted, this would make the publisher's next batch out of turn.
      byte[] publisher = {1, 'p', 0, 0, 0, 0, 0, 0, 0, 1};
      dead.send(new ProducerRecord<>("sluice-" + site + "-state", 0, publisher, null));
      dead.send(new ProducerRecord<>(topic(), 0, null, "half".getBytes(UTF_8)));
      dead.flush();
      start();
    }
    KAFKA.produce(topic(), 0, List.of("a stray record"));

    assertThat(store(1, 2, counting(2, 4))).isEqualTo(Log.Outcome.STORED);
    assertThat(numbers(0)).isEqualTo(range(0, 4));
  }

  @Test
  void itsTopicsKeepAllUntilTheOperatorSaysOtherwiseAndThenTheRangeIsNamed() throws Exception {
    store(1, 1, counting(0, 5));
    assertThat(KAFKA.setting(topic(), "retention.ms")).isEqualTo("-1");
    assertThat(KAFKA.setting("sluice-" + site + "-state", "cleanup.policy"))
        .isEqualTo("compact,delete");

    KAFKA.set(topic(), "retention.ms", "1");
    Run.await("Kafka's retention", () -> KAFKA.offset(topic(), 0, OffsetSpec.earliest()) > 0);
    KAFKA.set(topic(), "retention.ms", "3600000");
    restart();
    store(1, 2, counting(5, 7));

    assertThat(KAFKA.setting(topic(), "retention.ms")).isEqualTo("3600000");
    assertThat(ranges(0))
        .map(range -> range.to() + " " + range.lost())
        .containsExactly("5 Kafka has removed them from the topic '" + topic() + "'", "7 null");
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // Closing waits for them.
  void ifKafkaLosesTheEndOfTheStateNoOldReadingPassesForANewOne() throws Exception {
    store(1, 1, counting(0, 2));
    String state = "sluice-" + site + "-state";
    List<ConsumerRecord<byte[], byte[]>> older = KAFKA.consume(state, 0);
    store(1, 2, counting(90, 93));
    drop();
    try (Producer<byte[], byte[]> producer = KAFKA.producer(Map.of())) {
      older.forEach(
          each -> producer.send(new ProducerRecord<>(state, 0, each.key(), each.value())));
    }
    start();
    store(2, 1, counting(2, 3));
    store(2, 2, counting(3, 7));

    assertThat(numbers(0)).isEqualTo(range(0, 7));
  }

  @Test
  void aTrimRemovesTheRecordsFromKafka() {
    store(1, 1, counting(0, 2));
    store(1, 2, counting(2, 4));
    loop.execute(() -> log.trim(origin().id(), 2, Log.Cause.DROP));

    Run.await("the records to go", () -> KAFKA.offset(topic(), 0, OffsetSpec.earliest()) > 0);
    assertThat(numbers(0)).isEqualTo(range(2, 4));
  }

  @Test
  void aFormerHolderThatRemovesLateLeavesItsSuccessorsReadings() throws Exception {
    drop();
    logs = Logs.of(options(site, OptionalInt.of(1)));
    ThreadLoop paused = new ThreadLoop();
    Logs.Open former = logs.open(0, paused, reason -> {});
    CompletableFuture<Log.Commit> stored = new CompletableFuture<>();
    paused.execute(() -> former.log().onCommit(stored::complete));
    paused.execute(() -> former.log().append(STREAM, 1, 1, counting(0, 2), outcome -> {}));
    long origin = stored.join().origin().id();
    long written = KAFKA.offset(topic(), 0, OffsetSpec.latest());
    String state = "sluice-" + site + "-state";
    int before = KAFKA.consume(state, 0).size();
    CompletableFuture<Boolean> woken = new CompletableFuture<>();
    paused.execute(
        () -> {
          former.log().trim(origin, 2, Log.Cause.DROP);
          woken.join();
        });
    Run.await("the trim", () -> KAFKA.consume(state, 0).size() > before);

    open = logs.open(0, loop, spent::add);
    log = open.log();
    log.onCommit(commits::add);
    Run.await("the successor's sweep", () -> KAFKA.offset(topic(), 0, OffsetSpec.earliest()) > 0);
    store(1, 2, counting(2, 4));
    woken.complete(true);
    // Nothing tells when the former's sweep is over. It takes fewer round trips than these do.
    for (int turn = 0; turn < 10; turn++) {
      assertThat(KAFKA.consume(topic(), 0)).hasSize(1);
    }
    former.close();
    paused.thread.shutdownNow();

    assertThat(KAFKA.offset(topic(), 0, OffsetSpec.earliest())).isLessThanOrEqualTo(written);
    assertThat(numbers(2)).isEqualTo(range(2, 4));
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // Closing waits for them.
  void theStateIsCutToASnapshotThatLacksOnlyPublishersLongSilent() throws Exception {
    store(1, 1, counting(0, 2));
    drop();
    String state = "sluice-" + site + "-state";
    long lastWeek = Instant.now().minus(Duration.ofDays(7)).toEpochMilli();
    byte[] one = ByteBuffer.allocate(Long.BYTES).putLong(1).array();
    try (Producer<byte[], byte[]> producer = KAFKA.producer(Map.of())) {
      for (int i = 0; i < 48_000; i++) {
        byte[] publisher =
            ByteBuffer.allocate(10).put(new byte[] {1, 'p'}).putLong(100 + i % 12_000).array();
        producer.send(new ProducerRecord<>(state, 0, lastWeek, publisher, one));
      }
    }
    start();
    Run.await("the cut", () -> KAFKA.offset(state, 0, OffsetSpec.earliest()) > 48_000);
    restart();

    assertThat(KAFKA.consume(state, 0)).hasSizeLessThan(30);
    assertThat(store(1, 1, counting(90, 99))).isEqualTo(Log.Outcome.STORED);
    assertThat(store(1, 2, counting(2, 3))).isEqualTo(Log.Outcome.STORED);
    assertThat(store(100, 2, counting(90, 99)).refusal()).contains("out of turn");
    assertThat(numbers(0)).isEqualTo(range(0, 3));
  }

  @Test
  void aLowLimitOnRecordsOnlyMakesMorePieces() throws Exception {
    store(1, 1, counting(0, 1));
    KAFKA.set(topic(), "max.message.bytes", "20000");
    restart();
    String text = noise(new SplittableRandom(3), 1_500_000);

    assertThat(store(1, 2, Batch.of(List.of(Reading.of("n", 1, "text", text)))))
        .isEqualTo(Log.Outcome.STORED);
    assertThat(ranges(1).get(0).batch().readings().get(0).getString("text")).isEqualTo(text);
  }

  @Test
  void aTopicThatKafkaMadeAgainIsMendedAndWhatItHeldIsNamed() throws Exception {
    store(1, 1, counting(0, 5));
    String topic = topic();
    drop();
    KAFKA.delete(topic);
    // It takes the partition over with no segment to read.
    start();
    KAFKA.create(topic, 1, Map.of());

    assertThat(store(1, 2, counting(5, 7))).isEqualTo(Log.Outcome.STORED);
    Run.await("the setting", () -> KAFKA.setting(topic, "retention.ms").equals("-1"));
    assertThat(ranges(0).get(0).lost()).contains("Kafka has removed them");
    assertThat(numbers(0)).isEqualTo(range(5, 7));
  }

  @Test
  void theNumberOfPartitionsIsTheFoundersAndANewerFormatIsRefused() throws IOException {
    KAFKA.widen("sluice-" + site + "-state", 3);
    Logs.of(options(site, OptionalInt.empty())).close();
    assertThatThrownBy(() -> Logs.of(options(site, OptionalInt.of(3))))
        .hasMessageContaining("founded with 1 partitions");

    KAFKA.create("sluice-future-charter", 1, Map.of());
    KAFKA.produce("sluice-future-charter", 0, List.of("format=2 log=1 partitions=8 replicas=1"));
    assertThatThrownBy(() -> Logs.of(options("future", OptionalInt.empty())))
        .hasMessageContaining("made by a newer Sluice");
  }
}
