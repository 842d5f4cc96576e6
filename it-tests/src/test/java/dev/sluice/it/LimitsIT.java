package dev.sluice.it;

import static dev.sluice.it.Site.SMALL_HEAP;
import static dev.sluice.it.Site.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.client.PeerOptions;
import dev.sluice.client.Publisher;
import dev.sluice.client.SluiceException;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Publish;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import dev.sluice.readings.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Takes one broker with 256 MB of heap to each limit and past it. After each, a client that was
 * there all along still publishes and receives, on the connection that it began with.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LimitsIT {
  private final BlockingQueue<Reading> echoes = new LinkedBlockingQueue<>();
  private Sandbox sandbox;
  private Site small;
  private ThinPeer bystander;

  @BeforeAll
  void startBroker(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
    small = sandbox.site("small").under(SMALL_HEAP).start();
    bystander = ThinPeer.connect(small.address(), noReconnecting());
    bystander.subscribe("SELECT * FROM echo", echoes::add);
    publish(bystander, "s", Reading.of("n", -1));
  }

  @AfterEach
  void othersCarryOn() throws InterruptedException {
    assertThat(small.process().isAlive()).as("%s is running", small.process()).isTrue();
    publish(bystander, "echo", Reading.of("n", 1));
    assertThat(echoes.take()).isEqualTo(Reading.of("n", 1));
    Run.await("the queries to close", () -> counter("queries") == 1);
    assertThat(small.process().err()).doesNotContain("\tat ");
  }

  @AfterAll
  void stopBroker() {
    try {
      bystander.close();
    } finally {
      sandbox.close();
    }
  }

  @Test
  void theLargestReading() throws IOException {
    String line = "{\"text\":\"" + "€".repeat(Protocol.MAX_READING_BYTES - 1000) + "\"}\n";
    small.publish("large", line);
    assertThat(small.ask("SELECT * FROM large").exits(0).out().equals(line)).isTrue();

    assertThat(refusal("large.json", line.replace("\":", "x".repeat(1000) + "\":")))
        .contains("line 1", "limit of 4194304 bytes");
    assertThat(rawRefusal(Reading.of("raw", new byte[3 * Protocol.MAX_READING_BYTES])))
        .contains("limit of 8388608 bytes");
  }

  @Test
  void theLargestFrame() throws IOException {
    try (RawClient client = new RawClient(small)) {
      client.greet();
      client.write(HexFormat.of().parseHex("81808008"));

      assertThat(client.next().getRefused().getReason()).contains("limit of 16777216 bytes");
    }
  }

  @Test
  void moreLargeReadingsAtOnceThanTheHeapHolds() {
    byte[] noise = new byte[4_000_000];
    new Random(1).nextBytes(noise);
    PeerOptions quiet = PeerOptions.defaults().onConnection(event -> {});
    List<ThinPeer> peers = list(80, i -> ThinPeer.connect(small.address(), quiet));
    List<Publisher> publishers = peers.stream().map(peer -> peer.publisher("crowd")).toList();

    publishers.forEach(publisher -> publisher.publish(Reading.of("n", 1, "noise", noise)));
    publishers.forEach(Publisher::flush);
    peers.forEach(ThinPeer::close);

    assertThat(small.ask("SELECT n FROM crowd").exits(0).rows()).hasSize(80);
  }

  @Test
  void moreSubscribersThatNeverReadThanTheHeapCouldQueueFor() throws IOException {
    List<RawClient> deaf = new ArrayList<>();
    try {
      for (int i = 0; i < 400; i++) {
        RawClient client = new RawClient(small);
        deaf.add(client);
        client.greet();
        client.subscribe("SELECT * FROM flood");
      }
      Random random = new Random(1);
      try (Publisher publisher = bystander.publisher("flood")) {
        for (int i = 0; i < 1_000_000; i++) {
          publisher.publish(Reading.of("n", i, "noise", random.nextLong()));
        }
      }
      assertThat(small.ask("SELECT n FROM flood WHERE n % 1000 = 0").exits(0).rows()).hasSize(1000);
    } finally {
      for (RawClient client : deaf) {
        client.close();
      }
    }
  }

  @Test
  void theLargestQueryFromAnotherSite() {
    Site hq = sandbox.broker("hq", small.address());
    hq.awaitBrokers(2);
    sandbox.write("far.sql", where("n IN (" + join(83_000, ",", i -> "-" + i) + ")"));

    Run answer = hq.sluice("sub", "--file=far.sql", "--from=start", "--to=now");

    assertThat(Run.numbers(answer.exits(0).out(), "n")).containsExactly(-1);
    hq.stop();
    small.sluice("forget", "hq").exits(0);
  }

  @Test
  void theMostFields() throws IOException {
    int most = Reading.MAX_FIELDS;
    String widest = "{" + join(most, ",", i -> "\"f" + i + "\":" + i) + "}\n";
    small.publish("wide", widest);
    assertThat(small.ask("SELECT * FROM wide").exits(0).out().equals(widest)).isTrue();

    assertThat(refusal("wide.json", widest.replace("{", "{\"more\":1,")))
        .contains("line 1", "limit of 20000 fields");
    assertThat(
            refusal(
                "wide.csv", join(most + 1, ",", i -> "f" + i) + "\n" + "1,".repeat(most) + "1\n"))
        .contains("limit of 20000 fields");
    Reading wider =
        Reading.from(
            IntStream.rangeClosed(0, most).boxed().collect(Collectors.toMap(i -> "f" + i, i -> i)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> publish(bystander, "wide", wider))
        .withMessageContaining("the limit is 20000");
    assertThat(rawRefusal(wider)).contains("limit of 20000 fields");
  }

  @Test
  void theDeepestNesting() {
    IntFunction<String> nested = n -> "{\"a\":" + "[".repeat(n) + "1" + "]".repeat(n) + "}\n";
    small.publish("deep", nested.apply(Values.MAX_DEPTH));
    assertThat(small.ask("SELECT * FROM deep").exits(0).out())
        .isEqualTo(nested.apply(Values.MAX_DEPTH));

    assertThat(refusal("deep.json", nested.apply(Values.MAX_DEPTH + 1))).contains("64 levels");
    assertThatThrownBy(() -> bystander.explain("SELECT " + "(".repeat(100_000)))
        .hasMessageContaining("deeper than 200 levels");
  }

  @Test
  void theLargestQuery() {
    IntFunction<String> in = n -> "SELECT n FROM s WHERE n IN (" + join(n, ",", i -> "-" + i) + ")";
    for (String largest : List.of(in.apply(83_000), "SELECT n FROM s" + " ".repeat(3_999_985))) {
      assertThat(stored(largest).exits(0).out()).isEqualTo("{\"@query\":1,\"n\":-1}\n");
    }
    assertThat(bystander.explain(in.apply(83_000)).getStream()).isEqualTo("s");

    assertThat(stored(in.apply(84_000)).exits(2).err()).contains("more than 250,000 names");
    assertThat(stored("SELECT n FROM s" + " ".repeat(5_000_000)).exits(2).err())
        .contains("q.sql:1", "4,000,000 characters");
  }

  @Test
  void theMostQueries() {
    try (ThinPeer peer = ThinPeer.connect(small.address())) {
      subscribe(peer, list(90_000, i -> "SELECT n FROM s WHERE n = " + i));

      assertThatThrownBy(() -> subscribe(peer, list(90_000, i -> "SELECT n FROM s WHERE n > " + i)))
          .hasMessageMatching(".*limit of \\d+ (queries|MiB).*");
    }
    assertThat(counter("refused_queries")).isPositive();
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES) // It fills the heap nine times.
  void theMostMemoryForQueriesOfEachShape() {
    fillWith(500, i -> "SELECT n + " + i + " FROM stream" + i);
    fillWith(50, i -> where(join(8, " AND ", k -> "(a%d > %d OR b%d > 0)".formatted(k, i, k))));
    fillWith(1, i -> where(join(5000, " OR ", k -> "a = %d AND b = %d".formatted(i, k))));
    fillWith(1, i -> where("n IN (" + join(50_000, ",", k -> "" + (2 * k + i)) + ")"));
    fillWith(1, i -> where("n > " + i));
    String some = "(" + join(30, ",", k -> "" + 2 * k) + ")";
    fillWith(200, i -> where("a IN %s AND b IN %s AND c%d IN %s".formatted(some, some, i, some)));
    fillWith(1000, i -> where("f%d > 0 AND g%d = 'x'".formatted(i, i)));
    fillWith(200, i -> "SELECT count(*) FROM s WINDOW TUMBLING (SIZE 1 DAY) WHERE n > " + i);
    fillWith(200, i -> where("n > " + i + " DEDUP BY n WITHIN 1 HOUR"));
  }

  /** Last, since streams stay. */
  @Test
  @Order(Integer.MAX_VALUE)
  void theMostStreams() {
    try (ThinPeer peer = ThinPeer.connect(small.address())) {
      List<Publisher> publishers = list(17_000, i -> peer.publisher("stream" + i));
      publishers.forEach(publisher -> publisher.publish(Reading.of("n", 1)));

      assertThat(publishers.stream().filter(LimitsIT::isStored).count()).isGreaterThan(15_000);
    }
    Run refused = small.sluice("pub", "another", "--format=json").type(counting(0, 1)).exits(1);
    assertThat(refused.err()).containsPattern("limit of \\d+ streams");
    assertThat(counter("refused_streams")).isPositive();
  }

  @Test
  void theMostConnectionsLeaveFilesForTheLogAndRoomForALink() throws IOException {
    Site few = sandbox.site("few").under("ulimit -n 1024 && " + SMALL_HEAP).start();
    List<RawClient> clients = new ArrayList<>();
    try (ThinPeer early = ThinPeer.connect(few.address(), noReconnecting())) {
      Frame answer;
      do {
        clients.add(new RawClient(few));
        answer = clients.get(clients.size() - 1).greet();
      } while (answer.hasHello());
      assertThat(answer.getRefused().getReason()).contains("limit of 256 connections");
      assertThat(few.sluice("status").exits(1).err()).contains("limit of 256 connections");
      sandbox.broker("neighbour", few.address()).awaitBrokers(2);

      // Even those that never say Hello.
      for (int i = 0; i < 100; i++) {
        clients.add(new RawClient(few));
      }
      assertThat(clients.get(clients.size() - 1).next().hasRefused()).isTrue();

      publish(early, "s", Reading.of("n", 1));
      assertThat(early.status().getCountersOrThrow("refused_connections")).isPositive();
    } finally {
      for (RawClient client : clients) {
        client.close();
      }
    }
  }

  /** Subscribes, so many queries at a time, until the broker names the limit. */
  private void fillWith(int count, IntFunction<String> query) {
    try (ThinPeer peer = ThinPeer.connect(small.address(), noReconnecting())) {
      assertThatThrownBy(
              () -> {
                for (int first = 0; ; first += count) {
                  subscribe(peer, IntStream.range(first, first + count).mapToObj(query).toList());
                }
              })
          .hasMessageMatching(".*limit of \\d+ (MiB|DEDUP queries).*");
    }
    Run.await("the room to be given back", () -> counter("query_bytes") < 10_000);
  }

  private String refusal(String file, String content) {
    return small.sluice("pub", "refused", sandbox.write(file, content)).exits(2).err();
  }

  private String rawRefusal(Reading reading) throws IOException {
    Publish.Builder publish = Publish.newBuilder().setStream("s").setPublisher(1).setSequence(1);
    try (RawClient client = new RawClient(small)) {
      client.greet();
      client.send(Frame.newBuilder().setPublish(publish), Batch.of(List.of(reading)));
      return client.next().getRefused().getReason();
    }
  }

  private Run stored(String sql) {
    return small.sluice("sub", "--file", sandbox.write("q.sql", sql), "--from=start", "--to=now");
  }

  private long counter(String name) {
    return bystander.status().getCountersOrThrow(name);
  }

  private static boolean isStored(Publisher publisher) {
    try {
      publisher.flush();
      return true;
    } catch (SluiceException refused) {
      return false;
    }
  }

  private static PeerOptions noReconnecting() {
    return PeerOptions.defaults().giveUpAfter(Duration.ZERO).onConnection(event -> {});
  }

  private static void publish(ThinPeer peer, String stream, Reading reading) {
    try (Publisher publisher = peer.publisher(stream)) {
      publisher.publish(reading);
    }
  }

  private static void subscribe(ThinPeer peer, List<String> queries) {
    peer.subscribeAll(queries, SubscribeOptions.defaults().onNotice(notice -> {}), rows -> {});
  }

  private static String where(String condition) {
    return "SELECT * FROM s WHERE " + condition;
  }

  private static <T> List<T> list(int count, IntFunction<T> item) {
    return IntStream.range(0, count).mapToObj(item).toList();
  }

  private static String join(int count, String separator, IntFunction<String> item) {
    return String.join(separator, list(count, item));
  }
}
