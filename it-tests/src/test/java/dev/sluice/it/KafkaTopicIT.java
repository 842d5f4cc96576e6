package dev.sluice.it;

import static dev.sluice.it.SharedKafka.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.client.Outcome;
import dev.sluice.client.Publisher;
import dev.sluice.client.Result;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Somebody else's topics as streams, read at a site over Kafka and asked for at another. */
@SuppressWarnings("FutureReturnValueIgnored") // A send that fails shows as a row that never comes.
class KafkaTopicIT {
  private static final SubscribeOptions ALL = SubscribeOptions.defaults().fromStart().toNow();

  private static Sandbox sandbox;
  private static Site shop;
  private static ThinPeer hq;

  private final List<String> notices = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void start(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
    Site far = sandbox.broker("hq");
    shop =
        sandbox
            .site("one", far.address())
            .with("--kafka " + KAFKA.servers() + " --site shop --kafka-partitions 2")
            .start();
    far.awaitBrokers(2);
    hq = ThinPeer.connect(far.address());
  }

  @AfterAll
  static void stop() {
    sandbox.close();
    if (hq != null) {
      hq.close();
    }
  }

  @Test
  void aTopicIsFilteredAtItsSiteAndWhatIsNotJsonBlocksNothing() {
    KAFKA.create("orders", 3, Map.of());
    KAFKA.produce(
        "orders", 0, List.of("{\"n\":1}", "oops {", "{\"n\":2,\"to\":{\"city\":\"Oslo\"}}"));
    KAFKA.produce("orders", 1, List.of("{\"n\":3}", "42"));
    long notJsonBefore = shop.status().getCountersOrThrow("records_not_json");
    define("orders");

    assertThat(numbers("SELECT n FROM orders WHERE n > 1 AND @origin = 'shop'"))
        .containsExactlyInAnyOrder(2L, 3L);
    assertThat(ask("SELECT @payload AS v, @origin AS o FROM orders WHERE n IS NULL"))
        .containsExactlyInAnyOrder(
            Reading.of("v", "oops {", "o", "shop"), Reading.of("v", 42, "o", "shop"));
    assertThat(ask("SELECT * FROM orders WHERE to.city = 'Oslo'"))
        .containsExactly(Reading.of("n", 2, "to", Map.of("city", "Oslo")));

    Result fields = hq.execute("DESCRIBE orders");
    assertThat(fields.rows())
        .as("%s", fields.notices())
        .isNotEmpty()
        .allMatch(row -> row.getString("brokers").equals("shop"));

    List<Long> live = follow("SELECT n FROM orders WHERE n > 1");
    KAFKA.produce("orders", 2, List.of("not JSON either", "{\"n\":0}", "{\"n\":4}"));
    Run.await("the live row", () -> !live.isEmpty());
    assertThat(live).containsExactly(4L);
    assertThat(shop.status().getCountersOrThrow("records_not_json")).isEqualTo(notJsonBefore + 2);
    assertThat(notices).isEmpty();

    Publisher direct = hq.publisher("orders");
    direct.publish(Reading.of("n", 5));
    assertThatThrownBy(direct::flush).hasMessageContaining("produce to that instead");
  }

  @Test
  void windowsJoinsAndDedupGoByTheTimeField() {
    KAFKA.create("sales", 2, Map.of());
    String sale = "{\"n\":%d,\"till\":\"%s\",\"at\":\"2026-05-0%dT10:00:00Z\"}";
    KAFKA.produce("sales", 0, List.of(sale.formatted(1, "a", 1), sale.formatted(2, "b", 2)));
    KAFKA.produce("sales", 1, List.of(sale.formatted(3, "a", 1)));
    hq.execute("CREATE STREAM sales WITH (kafka_topic = 'sales', time = 'at')");
    try (Publisher tills = hq.publisher("tills")) {
      tills.publish(Reading.of("till", "a").at(Instant.parse("2026-05-01T09:00:00Z")));
    }

    assertThat(numbers("SELECT sum(n) AS n FROM sales WINDOW TUMBLING (SIZE 1 DAY)"))
        .containsExactly(4L, 2L);
    assertThat(ask("SELECT till FROM sales DEDUP BY till WITHIN 1 HOUR"))
        .containsExactlyInAnyOrder(Reading.of("till", "a"), Reading.of("till", "b"));
    assertThat(
            numbers("SELECT s.n AS n FROM sales s JOIN tills t WITHIN 2 HOURS ON s.till = t.till"))
        .containsExactlyInAnyOrder(1L, 3L);
  }

  @Test
  void markersAndAbortedRecordsAreSkippedAndAnOpenTransactionIsNotWaitedFor() {
    KAFKA.create("paid", 1, Map.of());
    define("paid");
    List<Long> live = follow("SELECT n FROM paid");
    try (Producer<byte[], byte[]> producer = KAFKA.producer(Map.of("transactional.id", "till"))) {
      producer.initTransactions();
      for (int n = 0; n < 4; n++) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("paid", json(n).getBytes(UTF_8)));
        producer.flush();
        if (n == 3) {
          Run.await("the committed rows", () -> live.size() == 2);
          assertThat(numbers("SELECT n FROM paid")).containsExactly(0L, 2L);
        }
        if (n % 2 == 0) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }
    }

    assertThat(numbers("SELECT n FROM paid")).containsExactly(0L, 2L);
    assertThat(numbers("SELECT count(*) AS n FROM paid WINDOW TUMBLING (SIZE 3650 DAYS)"))
        .containsExactly(2L);
    assertThat(live).containsExactly(0L, 2L);
  }

  @Test
  void whatCompactionHasRemovedIsSkippedInSilence() {
    KAFKA.create(
        "stock",
        1,
        Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
    define("stock");
    try (Producer<byte[], byte[]> producer = KAFKA.producer(Map.of())) {
      for (int n = 0; n < 7; n++) {
        byte[] key = {(byte) (n < 6 ? n % 2 : 2)};
        producer.send(new ProducerRecord<>("stock", 0, 10L * n, key, json(n).getBytes(UTF_8)));
        producer.flush();
      }
    }

    Run.await("compaction", () -> numbers("SELECT n FROM stock").size() == 3);
    assertThat(numbers("SELECT n FROM stock")).containsExactly(4L, 5L, 6L);
    assertThat(notices).isEmpty();
  }

  @Test
  void whatRetentionRemovesIsNamedUnlessItWentBeforeTheStreamBegan() {
    KAFKA.create("brief", 1, Map.of());
    KAFKA.produce("brief", 0, jsons(0, 6));
    KAFKA.removeBefore("brief", 0, 2);
    define("brief");
    assertThat(numbers("SELECT n FROM brief")).containsExactly(2L, 3L, 4L, 5L);
    assertThat(notices).isEmpty();

    KAFKA.removeBefore("brief", 0, 4);
    Run answer = shop.ask("SELECT n, @id FROM brief").exits(3);
    assertThat(Run.numbers(answer.out(), "n")).containsExactly(4, 5);
    assertThat(answer.err())
        .contains("readings 2 to 3 of 'brief' at 'shop' are gone: Kafka has removed them");
  }

  @Test
  void aSubscriberFollowsATopicThatAppearsGrowsAndIsMadeAgain() {
    define("late");
    assertThat(shop.process().untilSaid("Kafka has no topic 'late'").isAlive()).isTrue();
    List<Long> live = follow("SELECT n FROM late");
    KAFKA.create("late", 1, Map.of());
    KAFKA.produce("late", 0, jsons(0, 2));
    Run.await("the first partition", () -> live.size() == 2);
    KAFKA.widen("late", 2);
    KAFKA.produce("late", 1, jsons(2, 4));
    Run.await("the added partition", () -> live.size() == 4);

    KAFKA.delete("late");
    KAFKA.create("late", 1, Map.of());
    KAFKA.produce("late", 0, jsons(4, 9));
    Run.await("the new topic", () -> live.size() >= 9);
    String gone = "a part of 'late' at 'shop' is gone";
    Run.await(
        "the end of both old partitions",
        () -> notices.stream().filter(each -> each.contains(gone)).count() >= 2);

    assertThat(live).isEqualTo(LongStream.range(0, 9).boxed().toList());
    assertThat(numbers("SELECT n FROM late")).containsExactly(4L, 5L, 6L, 7L, 8L);
  }

  @Test
  void aRestartKeepsTheOriginsAndADropLeavesTheTopicAlone() {
    KAFKA.create("kept", 1, Map.of());
    define("kept");
    List<Long> live = follow("SELECT n FROM kept");
    KAFKA.produce("kept", 0, jsons(0, 2));
    Run.await("the first rows", () -> live.size() == 2);
    shop.stop();
    KAFKA.produce("kept", 0, jsons(2, 4));
    shop.start();
    Run.await("the rest", () -> live.size() >= 4);
    assertThat(live).containsExactly(0L, 1L, 2L, 3L);
    assertThat(notices).allMatch(notice -> notice.contains("reach"));

    hq.execute("DROP STREAM kept");
    assertThat(numbers("SELECT n FROM kept")).isEmpty();
    define("kept");
    assertThat(numbers("SELECT n FROM kept")).hasSize(4);
  }

  @Test
  void nowDuringAnOutageMissesNoBackdatedRecord() {
    KAFKA.create("dated", 1, Map.of());
    KAFKA.produce("dated", 0, jsons(0, 1));
    define("dated");
    assertThat(numbers("SELECT n FROM dated")).containsExactly(0L);

    shop.stop();
    List<Long> live = follow("SELECT n FROM dated");
    try (Producer<byte[], byte[]> producer = KAFKA.producer(Map.of())) {
      long anHourAgo = Instant.now().minusSeconds(3600).toEpochMilli();
      producer.send(new ProducerRecord<>("dated", 0, anHourAgo, null, json(1).getBytes(UTF_8)));
    }
    KAFKA.produce("dated", 0, jsons(2, 3));
    shop.start();

    Run.await("the timely row", () -> live.contains(2L));
    assertThat(live).containsExactly(1L, 2L);
  }

  @Test
  void aTopicThatKafkaDeniesIsNamedAndHoldsUpNoQuery() {
    KAFKA.create("secret", 1, Map.of());
    KAFKA.produce("secret", 0, jsons(0, 2));
    String said = "'secret' at 'shop' cannot be read: Kafka denies the site its topic 'secret'";
    Runnable allow = KAFKA.deny("secret", AclOperation.DESCRIBE);
    define("secret");
    assertThat(shop.ask("SELECT n FROM secret").exits(3).err()).containsOnlyOnce(said);
    allow.run();
    assertThat(numbers("SELECT n FROM secret")).containsExactly(0L, 1L);

    allow = KAFKA.deny("secret", AclOperation.READ);
    assertThat(shop.ask("SELECT n FROM secret").exits(3).err()).containsOnlyOnce(said);
    List<Long> live = follow("SELECT n FROM secret");
    Run.await("the notice", () -> notices.stream().anyMatch(each -> each.contains(said)));
    KAFKA.produce("secret", 0, jsons(2, 3));
    allow.run();
    Run.await("the row that was held up", () -> !live.isEmpty());
    assertThat(live).containsExactly(2L);
  }

  private static void define(String topic) {
    hq.execute("CREATE STREAM %s WITH (kafka_topic = '%s')".formatted(topic, topic));
  }

  private static String json(long n) {
    return "{\"n\":" + n + "}";
  }

  private static List<String> jsons(long from, long to) {
    return LongStream.range(from, to).mapToObj(KafkaTopicIT::json).toList();
  }

  private List<Reading> ask(String sql) {
    List<Reading> rows = new ArrayList<>();
    Outcome outcome =
        hq.subscribe(sql, ALL.onNotice(notice -> notices.add(notice.text())), rows::add).await();
    assertThat(outcome.complete()).as("%s", outcome).isTrue();
    return rows;
  }

  private List<Long> numbers(String sql) {
    return ask(sql).stream().map(row -> row.getLong("n")).toList();
  }

  private List<Long> follow(String sql) {
    List<Long> rows = new CopyOnWriteArrayList<>();
    SubscribeOptions options =
        SubscribeOptions.defaults().onNotice(notice -> notices.add(notice.text()));
    hq.subscribe(sql, options, row -> rows.add(row.getLong("n")));
    return rows;
  }
}
