package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Desk.Tap;
import dev.sluice.client.session.Outbox;
import dev.sluice.proto.wire.Executed;
import dev.sluice.proto.wire.Reply;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** CREATE STREAM, SHOW and DESCRIBE, and what a definition does to readings and queries. */
class DefinitionsTest {
  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
  private final Desk site = new Desk(network, "site");
  private final Desk hq = new Desk(network, "hq");
  private final Cable uplink = network.cables.get(0);

  @Test
  void aDefinitionHoldsEverywhereOnceItIsAnsweredAndOnlyFromThenOn() {
    site.publish("s", Reading.of("at", "2020-01-01 12:00"));
    assertThat(hq.sql("CREATE STREAM s WITH (time = 'at', zone = 'Europe/Oslo')").getNoticesList())
        .isEmpty();
    network.machines.forEach(machine -> machine.crash(true));
    network.at("site").start();
    site.publish("s", Reading.of("at", "2020-01-01 12:00"));

    List<Object> times = site.query("SELECT @time FROM s").column("@time");
    assertThat((Instant) times.get(0)).isAfter(Instant.parse("2029-12-31T00:00:00Z"));
    assertThat(times.get(1)).isEqualTo(Instant.parse("2020-01-01T11:00:00Z"));
  }

  @Test
  void aSiteThatWasCutOffLearnsOfItFromABrokerThatHasRestarted() {
    uplink.goDark();
    assertThat(hq.sql("CREATE STREAM s (n INTEGER)").getNoticesList())
        .containsExactly("it takes effect at 'site' when the news arrives there");
    assertThat(site.publish("s", Reading.of("n", "one")).failure()).isEmpty();
    network.at("hq").crash(false);
    network.at("hub").crash(false);
    network.at("hub").start();
    uplink.heal();
    network.timeline.runFor(Duration.ofMinutes(2));

    assertThat(site.publish("s", Reading.of("n", "two")).failure()).isPresent();
    assertThat(site.query("SELECT n FROM s").column("n")).containsExactly("one");
  }

  @Test
  void aBadReadingIsNamedAndNothingFromItsBatchOnIsStored() {
    hq.sql("CREATE STREAM s (n INTEGER)");
    Outbox outbox = site.client.session.publisher("s");
    for (List<Object> batch : List.<List<Object>>of(List.of(0, 1), List.of(2, "x"), List.of(4))) {
      outbox.add(Batch.of(batch.stream().map(n -> Reading.of("n", n)).toList()));
      var unused = outbox.flush();
    }

    assertThat(site.await(outbox.flush()).orElseThrow())
        .endsWith("reading 4: 'n' is the text 'x', but the stream defines it as INTEGER");
    assertThat(outbox.badReading()).hasValue(3);
    assertThat(outbox.acknowledged()).isEqualTo(2);
    assertThat(hq.query("SELECT n FROM s").column("n")).containsExactly(0L, 1L);
  }

  @Test
  void theRetryOfABatchThatWasStoredBeforeTheDefinitionIsAcknowledged() {
    site.publish("s", Reading.of("n", 0));
    site.client.cable.swallowsInward = true;
    Outbox outbox = site.client.session.publisher("s");
    outbox.add(Reading.of("n", "text"));
    network.timeline.runFor(Duration.ofSeconds(1));
    assertThat(outbox.acknowledged()).isZero();
    hq.sql("CREATE STREAM s (n INTEGER)");
    site.client.cable.heal();
    site.client.cable.reset();

    assertThat(site.await(outbox.flush())).isEmpty();
    assertThat(hq.query("SELECT n FROM s").column("n")).containsExactly(0L, "text");
  }

  @Test
  void anotherDefinitionNeedsOrReplace() {
    hq.sql("CREATE STREAM s (n INTEGER)");
    site.sql("create stream s (n bigint)");
    assertThat(site.refusalOf("CREATE STREAM s (n TEXT)")).contains("CREATE OR REPLACE");
    site.sql("CREATE STREAM IF NOT EXISTS s (n TEXT)");
    assertThat(hq.list("SHOW STREAMS")).contains("s||CREATE STREAM s (n INTEGER)");

    site.sql("CREATE OR REPLACE STREAM s (n TEXT)");
    assertThat(hq.list("SHOW STREAMS")).contains("s||CREATE STREAM s (n TEXT)");
    assertThat(hq.refusalOf("CREATE STREAM t WITH (time = 'a', time_format = 'bb')"))
        .startsWith("time_format");
    assertThat(hq.refusalOf("CREATE STREAM _events (n TEXT)")).contains("only a retention");
  }

  @Test
  void describeSaysWhichSiteSawWhatEvenAfterAPowerCut() {
    hq.sql("CREATE STREAM s (id TEXT NOT NULL, depth NUMBER)");
    site.publish("s", Reading.of("id", "a", "temp", 1), Reading.of("id", "a", "temp", "NaN"));
    network.at("site").crash(true);
    network.at("site").start();
    hq.publish("s", Reading.of("id", "b", "temp", 2.5, "gps", List.of(1, 2)));
    network.converge();

    assertThat(hq.list("DESCRIBE s"))
        .containsExactly(
            "id|TEXT NOT NULL|text|hq, site",
            "depth|NUMBER||",
            "temp||number|hq",
            "temp||number, text|site",
            "gps||nested|hq");
    assertThat(hq.refusalOf("DESCRIBE t")).startsWith("there is no stream 't'");
  }

  @Test
  void listsNameASiteThatIsSilent() {
    site.publish("s", Reading.of("n", 1));
    network.timeline.runFor(Duration.ofSeconds(1));
    uplink.goDark();
    for (String sql : List.of("DESCRIBE s", "SHOW STREAMS", "SHOW SUBSCRIPTIONS")) {
      Executed answer = hq.sql(sql);
      assertThat(answer.getIncomplete()).isTrue();
      assertThat(answer.getNoticesList()).singleElement().asString().startsWith("'site' is out");
    }
    assertThat(hq.list("SHOW STREAMS")).contains("s|site|");
  }

  @Test
  void anUnknownFieldIsAnErrorOnlyWhereTypesAreCheckedAndEveryOriginHasAnswered() {
    site.publish("s", Reading.of("temp", 1, "humid", 2));
    Tap earlier = hq.watch("SELECT tmep FROM s");
    hq.sql("CREATE STREAM s (temp NUMBER, wind NUMBER)");

    assertThat(hq.watch("SELECT * FROM s WHERE tmep > 0").failure.getReason())
        .startsWith("'s' has no field 'tmep'");
    assertThat(hq.query("SELECT HUMID, wind FROM s").column("HUMID")).containsExactly(2L);
    site.publish("s", Reading.of("rain", 3));
    assertThat(hq.watch("SELECT rain FROM s").failure).isNull();

    hq.client.cable.reset();
    uplink.goDark();
    assertThat(hq.watch("SELECT snow FROM s").failure).isNull();
    assertThat(earlier.ended).isFalse();
  }

  @Test
  void windowsAndDedupAreCheckedForTheirFieldsAndNotTheirAliases() {
    hq.sql("CREATE STREAM s (id TEXT, temp NUMBER)");
    for (String sql :
        List.of(
            "SELECT id, max(%s) AS hi FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY id HAVING hi > 0",
            "SELECT * FROM s DEDUP BY %s WITHIN 1 HOUR")) {
      assertThat(hq.watch(sql.replace("%s", "temp")).failure).isNull();
      assertThat(hq.watch(sql.replace("%s", "tmep")).failure.getReason()).contains("'tmep'");
    }
  }

  @Test
  void aStreamWhoseKeysNeverRepeatHasABoundedListAndRefusesNoQuery() {
    hq.sql("CREATE STREAM s (n NUMBER)");
    for (int batch = 0; batch < 15; batch++) {
      site.publish(
          "s",
          IntStream.range(100 * batch, 100 * batch + 100)
              .mapToObj(n -> Reading.of("k" + n, n))
              .toArray(Reading[]::new));
    }
    Executed fields = hq.sql("DESCRIBE s");
    assertThat(fields.getRowsCount()).isEqualTo(1 + 1024);
    assertThat(fields.getIncomplete()).isTrue();
    assertThat(hq.query("SELECT k1499 FROM s WHERE k1499 > 0").rows).hasSize(1);
  }

  @Test
  void aLinkThatComesBackCarriesOnlyTheDefinitionsThatDiffer() {
    Runnable bounce =
        () -> {
          uplink.reset();
          network.timeline.runFor(Duration.ofSeconds(5));
        };
    network.timeline.runFor(Duration.ofSeconds(5));
    long bare = network.bytesDuring(bounce);
    for (int i = 0; i < 300; i++) {
      hq.sql("CREATE STREAM s" + i + " (f" + network.timeline.random.nextLong(1L << 62) + " TEXT)");
    }
    assertThat(network.bytesDuring(bounce)).isLessThan(bare + 1000);
  }

  @Test
  void aFullCatalogRefusesByNameAndADropMakesRoom() {
    String wide =
        IntStream.range(0, 250)
            .mapToObj(i -> "f".repeat(240) + i + " TEXT")
            .collect(Collectors.joining(", ", " (", ")"));
    int count = 0;
    Reply reply;
    do {
      reply = hq.ask(hq.statement("CREATE STREAM s" + ++count + wide));
    } while (reply.hasExecuted() && count < 100);

    assertThat(reply.getFailure().getReason()).contains("the catalog is full");
    assertThat(network.at("hq").counter("refused_definitions")).isEqualTo(1);
    hq.sql("DROP STREAM s1");
    hq.sql("CREATE STREAM s" + count + wide);
  }

  @Test
  void brokersThatDecideApartComeToAgree() {
    for (long seed = 0; seed < 40; seed++) {
      Simulation ring = new Simulation(seed, Simulation.ROOMY);
      List<Desk> desks = new ArrayList<>();
      for (String name : List.of("a", "b", "c", "d")) {
        desks.add(new Desk(ring, ring.machine(name)));
      }
      for (int i = 0; i < 4; i++) {
        ring.link(ring.machines.get(i), ring.machines.get((i + 1) % 4), 1);
      }
      List<CompletableFuture<Reply>> own = new ArrayList<>();
      for (int step = 0; step < 60; step++) {
        disturb(ring, ring.timeline.anyOf(desks), step, own);
        ring.timeline.runFor(Duration.ofNanos(ring.timeline.anyNanosUpTo(Duration.ofMillis(300))));
      }
      ring.cables.forEach(Cable::heal);
      ring.machines.forEach(Machine::start);
      ring.timeline.runFor(Duration.ofMinutes(2));

      List<String> agreed = desks.get(0).list("SHOW STREAMS");
      for (Desk desk : desks) {
        assertThat(desk.list("SHOW STREAMS")).as("AGREED, seed %d", seed).isEqualTo(agreed);
      }
      assertThat(own).allMatch(reply -> reply.isDone() && reply.join().hasExecuted());
      assertThat(agreed.stream().filter(row -> row.startsWith("own")))
          .as("ANSWERED_IS_KEPT, seed %d", seed)
          .hasSize(own.size());
    }
  }

  private static void disturb(
      Simulation ring, Desk desk, int step, List<CompletableFuture<Reply>> own) {
    String stream = "s" + ring.timeline.random.nextInt(2);
    switch (ring.timeline.random.nextInt(8)) {
      case 0 -> ring.timeline.anyOf(ring.cables).goDark();
      case 1 -> {
        Cable cable = ring.timeline.anyOf(ring.cables);
        cable.heal();
        cable.reset();
      }
      case 2 -> ring.timeline.anyOf(ring.machines).crashAtNextSync();
      case 3 -> ring.machines.forEach(Machine::start);
      case 4 ->
          own.add(desk.client.session.ask(desk.statement("CREATE STREAM own" + step).build()));
      default -> {
        String sql =
            step % 2 == 0
                ? "DROP STREAM " + stream
                : "CREATE OR REPLACE STREAM " + stream + " (f" + step + " TEXT)";
        var unused = desk.client.session.ask(desk.statement(sql).build());
      }
    }
  }
}
