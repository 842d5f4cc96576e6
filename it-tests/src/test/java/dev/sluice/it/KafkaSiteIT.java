package dev.sluice.it;

import static dev.sluice.it.SharedKafka.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A site over Kafka as its operator meets it: outages, settings, credentials and doors. */
class KafkaSiteIT extends OwnNetwork {

  @Test
  void withKafkaOutOfReachItSaysSoAcknowledgesNothingAndRecovers() {
    Site broker = member("a", "outage", "").start();
    try (ThinPeer peer = ThinPeer.connect(broker.address())) {
      Publisher publisher = peer.publisher("s");
      publisher.publish(Reading.of("n", 0));
      publisher.flush();

      Run newcomer;
      CompletableFuture<Void> stored;
      KAFKA.node(0).signal("STOP");
      try {
        publisher.publish(Reading.of("n", 1));
        stored = publisher.flushAsync();
        newcomer = member("b", "outage", "").launch();
        String words = "Kafka at " + KAFKA.servers() + " is out of reach";
        broker.process().untilSaid(words);
        newcomer.untilSaid(words);
        assertThat(broker.status().getCountersOrThrow("kafka_in_reach")).isZero();
        assertThat(stored).isNotDone();
        assertThat(newcomer.out()).isEmpty();
      } finally {
        KAFKA.node(0).signal("CONT");
      }

      stored.join();
      broker.process().untilSaid("Kafka is in reach again");
      try (ThinPeer other = ThinPeer.connect(Site.addressOf(newcomer))) {
        assertThat(numbers(other)).containsExactly(0L, 1L);
      }
    }
  }

  @Test
  void aSiteWhoseTopicsAreDeletedMakesThemAgainAndGoesOn() {
    Site broker = member("a", "wiped", "").start();
    try (ThinPeer peer = ThinPeer.connect(broker.address());
        Publisher lasting = peer.publisher("s")) {
      lasting.publish(Reading.of("n", 0));
      lasting.flush();
      KAFKA.topics("sluice-wiped-").forEach(KAFKA::delete);

      broker.process().untilSaid("'sluice-wiped-state' was deleted");
      lasting.publish(Reading.of("n", 2));
    }
    broker.publish("s", Site.counting(3, 4));
    assertThat(Run.numbers(broker.ask("SELECT n FROM s").exits(0).out(), "n"))
        .containsExactlyInAnyOrder(2, 3);
    assertThat(KAFKA.setting("sluice-wiped-state", "cleanup.policy")).isEqualTo("compact,delete");
    assertThat(KAFKA.topics("sluice-wiped-charter")).isNotEmpty();
  }

  @Test
  void aPropertiesFileLogsItInAndAWrongPasswordIsNamed() {
    String flags = "--kafka %s --site locked --kafka-partitions 1 --kafka-config kafka.properties";
    Site broker = sandbox.site("a").with(flags.formatted(KAFKA.layout.spareAddress(0)));

    sandbox.write("kafka.properties", login("wrong"));
    assertThat(broker.launch().exits(1).err()).contains("Invalid username or password");

    sandbox.write("kafka.properties", login(SharedKafka.PASSWORD) + "acks=0\n");
    broker.start().publish("s", Site.counting(0, 1));
    assertThat(broker.process().err())
        .contains("'acks' is ignored")
        .doesNotContain(SharedKafka.PASSWORD);
  }

  @Test
  void brokersWithOneBackboneCertificateLinkByTlsAndAnEdgeIsRefused() {
    Trust trust = Trust.init(sandbox, "authority");
    trust.run("broker gate --out @gate.credentials");
    assertThat(member("g", "gate", "--credentials gate.credentials").launch().exits(1).err())
        .contains("needs a backbone's certificate");

    trust.run("broker safe --backbone --out @safe.credentials");
    trust.token("ana", "safe", "--publish s --subscribe s --administer *");
    Site a = member("a", "safe", "--credentials safe.credentials").start();
    Site b = member("b", "safe", "--credentials safe.credentials").start();
    try (ThinPeer atA = trust.connect(a, "ana");
        ThinPeer atB = trust.connect(b, "ana")) {
      for (int n = 0; n < 4; n++) {
        try (Publisher publisher = atA.publisher("s")) {
          publisher.publish(Reading.of("n", n));
        }
      }

      assertThat(numbers(atB)).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
      assertThatThrownBy(() -> atB.execute("CREATE STREAM t WITH (kafka_topic = 'payroll')"))
          .hasMessageContaining("no grant to read Kafka's topics");
    }
  }

  @Test
  void httpStoresInKafkaOnceAndMqttOnTheBrokersOwnDisk() throws Exception {
    List<Integer> ports = List.of(Wire.freePort(), Wire.freePort());
    String doors = "--http 127.0.0.1:%d --mqtt 127.0.0.1:%d".formatted(ports.get(0), ports.get(1));
    Site broker = member("a", "doors", doors).start();
    assertThat(broker.process().err()).contains("stay on this broker's own disk");
    post(ports.get(0));
    try (Device device = Device.Dialect.V5.device(ports.get(1), "pump").connected()) {
      device.subscribed("tele/#", 1).publish("tele/pump", "{\"n\":7}");
      assertThat(device.take().payload()).isEqualTo("{\"n\":7}");
    }
    assertThat(broker.ask("SELECT n, @origin FROM 'tele/+'").exits(0).out())
        .isEqualTo("{\"n\":7,\"@origin\":\"doors\"}\n");

    broker.stop();
    sandbox.shell(Map.of(), "rm -r a").exits(0);
    sandbox.site("hq", broker.address()).start();
    broker.start().awaitBrokers(2);
    assertThat(broker.process().err()).doesNotContain("Refused");
    post(ports.get(0));
    assertThat(Run.numbers(broker.ask("SELECT n FROM s").exits(0).out(), "n"))
        .containsExactly(0, 1);
  }

  @Test
  void aBrokerThatStandsAloneLoadsNoneOfKafka() {
    sandbox.site("alone").under("JAVA_OPTS=-Xlog:class+load:classes.txt exec").start().stop();

    assertThat(sandbox.read("classes.txt"))
        .contains("dev.sluice.broker.core.Core")
        .doesNotContain("org.apache.kafka", "KafkaSite");
  }

  private Site member(String name, String site, String flags) {
    return sandbox
        .site(name)
        .with(
            "--kafka %s --site %s --kafka-partitions 2 %s".formatted(KAFKA.servers(), site, flags));
  }

  private static String login(String password) {
    return """
        security.protocol=SASL_PLAINTEXT
        sasl.mechanism=PLAIN
        sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \\
          username="%s" password="%s";
        """
        .formatted(SharedKafka.USER, password);
  }

  private static void post(int port) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/streams/s"))
            .header("Content-Type", "application/json")
            .header("Idempotency-Key", "first")
            .POST(BodyPublishers.ofString(Site.counting(0, 2)))
            .build();
    assertThat(HttpClient.newHttpClient().send(request, BodyHandlers.ofString()))
        .satisfies(answer -> assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200));
  }

  private static List<Long> numbers(ThinPeer peer) {
    List<Long> rows = new ArrayList<>();
    SubscribeOptions all = SubscribeOptions.defaults().fromStart().toNow();
    assertThat(peer.subscribe("SELECT n FROM s", all, row -> rows.add(row.getLong("n"))).await())
        .matches(outcome -> outcome.complete());
    return rows;
  }
}
