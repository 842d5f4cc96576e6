package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.simulation.Desk.Tap;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client's grants let it do and see, in the one path that every front door takes. */
class GrantsTest {
  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private Desk admin;
  private Desk ana;

  @BeforeEach
  void twoSitesWithAStreamAndTopicsThatAnaMayNotRead() {
    network.link(network.backbone("site"), network.backbone("hq"), 1);
    network.converge();
    Desk site = new Desk(network, "site");
    site.publish("weather", Reading.of("id", 1, "temp", 31));
    site.publish("weather2", Reading.of("id", 1, "salary", 9));
    new Devices(network, "site")
        .send("tele/a", "{\"id\": 1, \"watts\": 5}")
        .send("door/a", "{\"id\": 1, \"pin\": 1234}")
        .deliver();
    network.timeline.runFor(Duration.ofSeconds(1));
    admin = new Desk(network, "hq");
    ana = desk("ana", "subscribe:weather", "subscribe:tele/#", "publish:notes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM weather2",
        "SELECT * FROM nothing_yet",
        "SELECT * FROM notes",
        "SELECT * FROM _events",
        "SELECT * FROM '#'",
        "SELECT * FROM '+/a'",
        "SELECT * FROM \"$mqtt\"",
        "SELECT * FROM \"$mqtt/door/a\"",
        "SELECT count(*) AS n FROM weather2 WINDOW TUMBLING (SIZE 1 DAY)",
        "SELECT * FROM weather2 DEDUP BY id WITHIN 1 DAY",
        "SELECT a.id AS id FROM weather a JOIN weather2 b WITHIN 1 DAY ON a.id = b.id",
        "SELECT a.id AS id FROM weather2 a JOIN weather b WITHIN 1 DAY ON a.id = b.id",
        "SELECT a.id AS id FROM 'tele/+' a JOIN 'door/+' b WITHIN 1 DAY ON a.id = b.id"
      })
  void aQueryBeyondTheGrantsIsNeitherRunNorExplained(String sql) {
    assertDenied(ana.watch(sql).failure);
    assertDenied(ana.ask(Request.newBuilder().setExplain(sql)).getFailure());

    network.timeline.runFor(Duration.ofSeconds(1));
    assertThat(network.at("site").status().getFlowsList()).as("nothing was shared").isEmpty();
  }

  @Test
  void aWildcardForStreamsReachesNeitherTopicsNorEvents() {
    Desk all = desk("all", "subscribe:*", "subscribe:stream:$*", "administer:*");

    assertThat(all.query("SELECT * FROM weather2").rows).hasSize(1);
    assertDenied(all.watch("SELECT * FROM \"$mqtt\"").failure);
    assertDenied(all.watch("SELECT * FROM _events").failure);
    assertDenied(all.ask(all.statement("DROP STREAM '#'")).getFailure());
    assertThat(desk("ops", "subscribe:_events").query("SELECT * FROM _events").rows).isNotEmpty();
  }

  @Test
  void aSharedFlowGivesEachOnlyItsOwnTopics() {
    Tap everything = admin.watch("SELECT @topic AS t FROM '#'");
    Tap own = ana.watch("SELECT @topic AS t FROM 'tele/#' WHERE id = 2 OR pin > 0");

    new Devices(network, "site")
        .send("door/a", "{\"id\": 2, \"pin\": 1}")
        .send("tele/b", "{\"id\": 2}")
        .deliver();
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(everything.column("t")).containsExactly("door/a", "tele/b");
    assertThat(own.column("t")).containsExactly("tele/b");
  }

  @Test
  void noticesAndListingsNameNothingBeyondTheGrants() {
    Desk typist = desk("typist", "subscribe:weather3", "subscribe:tele/#");

    assertThat(typist.query("SELECT * FROM weather3").notices)
        .isNotEmpty()
        .noneMatch(notice -> notice.contains("nearest"));
    assertThat(typist.query("SELECT pim FROM 'tele/#'").notices)
        .isNotEmpty()
        .noneMatch(notice -> notice.contains("pin"));
    assertThat(ana.list("SHOW STREAMS")).containsExactly("weather|site|");
    assertThat(String.join(" ", ana.list("DESCRIBE 'tele/#'")))
        .contains("watts")
        .doesNotContain("pin");
  }

  @Test
  void statusAndExplainShowNothingOfOthersQueries() {
    admin.watch("SELECT temp FROM weather WHERE temp > 4711");
    admin.watch("SELECT * FROM weather2 DEDUP BY salary WITHIN 1 DAY");
    admin.watch("SELECT salary FROM weather2");
    admin.watch("SELECT pin FROM 'door/a'");
    ana.watch("SELECT id FROM weather WHERE temp > 5000");
    Request.Builder explain =
        Request.newBuilder().setExplain("SELECT id FROM weather WHERE id = 7");
    Request.Builder report = Request.newBuilder().setStatus(true);

    Status status = ana.ask(report).getStatus();
    Plan plan = ana.ask(explain).getPlan();

    assertThat(status.getFlowsList()).extracting(Status.Flow::getStream).containsExactly("weather");
    assertThat(status.getSubscribersList())
        .singleElement()
        .matches(own -> own.getClient().startsWith("ana@"));
    assertThat(plan.getOrigins(0).getHopsList()).hasSize(1);
    assertThat(status.toBuilder().clearCounters() + " " + plan + ana.list("SHOW SUBSCRIPTIONS"))
        .doesNotContain("> 4711", "weather2", "salary", "door", "pin");
    assertThat(admin.ask(report).toString()).contains("> 4711", "salary", "door");
    assertThat(admin.ask(explain).toString()).contains("> 4711");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE STREAM weather WITH (retention = '1 second')",
        "CREATE STREAM 'tele/+' WITH (time = 'at')",
        "DROP STREAM weather",
        "DROP STREAM '#'",
        "DESCRIBE weather2",
        "DESCRIBE notes",
        "DESCRIBE '#'",
        "SHOW FLOWS",
        "SHOW LINKS"
      })
  void aStatementBeyondTheGrantsIsDenied(String sql) {
    assertDenied(ana.ask(ana.statement(sql)).getFailure());
  }

  @Test
  void aGrantToAdministerHoldsForItsPatternAlone() {
    Desk keeper = desk("keeper", "administer:plant_*", "administer:tele/#");

    keeper.sql("CREATE STREAM plant_7 WITH (retention = '1 day')");
    keeper.sql("CREATE STREAM 'tele/+' WITH (time = 'at')");
    keeper.sql("DROP STREAM plant_7");

    assertDenied(keeper.ask(keeper.statement("DROP STREAM weather")).getFailure());
    assertDenied(keeper.watch("SELECT * FROM plant_7").failure);
    assertDenied(keeper.ask(Request.newBuilder().setForget("site")).getFailure());
  }

  @Test
  void aClientCancelsItsOwnSubscriptionsAndNoOthers() {
    Tap others = admin.watch("SELECT * FROM weather");
    Tap own = ana.watch("SELECT * FROM weather");
    List<Status.Subscriber> both = network.at("hq").status().getSubscribersList();

    assertDenied(ana.ask(Request.newBuilder().setCancel(both.get(0).getId())).getFailure());
    ana.run(Request.newBuilder().setCancel(both.get(1).getId()));
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(own.ended).isTrue();
    assertThat(others.ended).isFalse();
  }

  @Test
  void publishingTakesItsOwnGrantAndARefusalMakesNoStream() {
    assertThat(ana.await(ana.publish("notes", Reading.of("n", 1)).flush())).isEmpty();
    for (String stream : List.of("weather", "other")) {
      assertThat(ana.await(ana.publish(stream, Reading.of("n", 1)).flush()))
          .hasValueSatisfying(why -> assertThat(why).contains("'ana' has no grant to publish to"));
    }

    assertThat(network.at("hq").status().getOriginsList())
        .extracting(Status.Origin::getStream)
        .containsExactlyInAnyOrder("_events", "notes");
  }

  @Test
  void statusListsAClientsOwnStreamsAmongMoreThanItCanList() {
    Desk site = new Desk(network, "site");
    for (int i = 0; i < 1001; i++) {
      admin.publish("here" + i, Reading.of("n", i));
      site.publish("there" + i, Reading.of("n", i));
      admin.watch("SELECT * FROM there" + i);
    }
    ana.publish("notes", Reading.of("n", 1));
    ana.watch("SELECT id FROM weather");
    Request.Builder report = Request.newBuilder().setStatus(true);

    Status whole = admin.ask(report).getStatus();
    Status own = ana.ask(report).getStatus();

    assertThat(whole.getOriginsList())
        .extracting(Status.Origin::getStream)
        .hasSize(1000)
        .doesNotContain("notes");
    assertThat(whole.getFlowsList())
        .extracting(Status.Flow::getStream)
        .hasSize(1000)
        .doesNotContain("weather");
    assertThat(own.getOriginsList()).extracting(Status.Origin::getStream).containsExactly("notes");
    assertThat(own.getFlowsList()).extracting(Status.Flow::getStream).containsExactly("weather");
  }

  @Test
  void twoClientsThatDrawOnePublishersIdAreBothStored() {
    for (String name : List.of("ana", "ben", "ben")) {
      Client client = new Client(network.timeline, List.of(network.at("hq")), () -> 42);
      new Desk(network, client.as(principal(name, "publish:notes")))
          .publish("notes", Reading.of("by", name));
    }

    assertThat(admin.query("SELECT * FROM notes").column("by")).containsExactly("ana", "ben");
  }

  private Desk desk(String name, String... grants) {
    return new Desk(network, network.client(network.at("hq")).as(principal(name, grants)));
  }

  private static Principal principal(String name, String... grants) {
    return Principal.of(name, Stream.of(grants).map(Grant::parse).toList());
  }

  private static void assertDenied(Failure failure) {
    assertThat(failure).isNotNull().matches(Failure::getDenied, "denied");
    assertThat(failure.getReason()).contains("has no grant to");
  }
}
