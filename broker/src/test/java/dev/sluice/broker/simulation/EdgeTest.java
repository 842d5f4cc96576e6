package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Watcher.Range.FROM_NOW;
import static dev.sluice.broker.simulation.Watcher.Range.START_TO_NOW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.gather.JoinOptions.Vectors;
import dev.sluice.broker.simulation.Question.Condition;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Reading;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Honest edges: "north" dials the backbone broker "hq", which dials "south". */
class EdgeTest {
  private static final String NOTICE =
      "'north' is an edge, and sees only its own site; a backbone broker sees them all";

  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private final Machine hq = network.backbone("hq");
  private final Machine north = network.edge("north");
  private final Machine south = network.edge("south");
  private final Cable toNorth = network.link(north, hq, 1);
  private final Cable toSouth = network.link(hq, south, 1);

  EdgeTest() {
    network.converge();
  }

  @Test
  void theBackboneReadsEverySiteAndAnEdgeItsOwnWithANotice() {
    network.machines.forEach(each -> network.sensor(each, "s").publish(3));
    network.settle();

    assertThat(sites(hq, "s")).containsExactly("hq", "north", "south");
    Desk.Tap local = new Desk(network, north).query("SELECT site FROM s");
    assertThat(local.column("site")).containsExactly("north", "north", "north");
    assertThat(local.notices).containsExactly(NOTICE);
    assertThat(local.incomplete).isFalse();
    assertThat(new Desk(network, north).sql("SHOW STREAMS").getNoticesList()).contains(NOTICE);
    assertThat(roles(hq)).containsExactly("hq backbone", "north edge", "south edge");
    assertThat(roles(north)).containsExactly("hq backbone", "north edge");
    assertThat(new Desk(network, hq).list("SHOW LINKS")).hasSize(2);
    assertThat(hq.counter("edge_oversteps")).isZero();
  }

  @Test
  void anEdgeThatIsCutOffServesItsOwnInFull() {
    hq.crash(true);
    north.crash(true);
    north.start();
    Desk desk = new Desk(network, north);
    Desk.Tap live = desk.watch("SELECT * FROM s");
    desk.publish("s", Reading.of("x", 1));

    Desk.Tap joined = desk.query("SELECT a.x FROM s a JOIN s b WITHIN 1 HOUR ON a.x = b.x");

    assertThat(live.rows).hasSize(1);
    assertThat(joined.rows).hasSize(1);
    assertThat(joined.notices).containsExactly(NOTICE);
    assertThat(joined.incomplete).isFalse();
  }

  @Test
  void noRouteCrossesAnEdgeEvenIfItIsTheCheapestOrTheOnlyOne() {
    Machine hub = network.backbone("hub");
    network.link(north, hub, 1);
    network.sensor(hub, "s").publish(3);
    network.timeline.runFor(Duration.ofSeconds(5));
    assertThat(roles(hq)).doesNotContain("hub backbone");
    assertThat(roles(hub)).containsExactly("hub backbone", "north edge");

    network.link(hub, hq, 1000);
    network.converge();
    Plan plan =
        new Desk(network, hq).ask(Request.newBuilder().setExplain("SELECT * FROM s")).getPlan();
    assertThat(plan.getOrigins(0).getRouteList()).containsExactly("hub", "hq");
    assertThat(sites(hq, "s")).containsExactly("hub");
  }

  @Test
  void twoEdgesDoNotLinkAndSayWhy() {
    network.link(north, south, 1);
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(north.status().getLinksCount()).isOne();
    String sql = "SELECT message FROM _events WHERE event = 'link_refused'";
    assertThat(new Desk(network, hq).query(sql).column("message").get(0))
        .asString()
        .contains("are both edges", "--backbone");
  }

  @Test
  void anEdgeFollowsDefinitionsAndMakesNone() {
    Desk there = new Desk(network, north);
    assertThat(there.refusalOf("CREATE STREAM s (x NUMBER)")).contains("is an edge", "backbone");
    assertThat(there.refusalOf("DROP STREAM s")).contains("is an edge");
    assertThat(there.ask(Request.newBuilder().setForget("hq")).getFailure().getReason())
        .contains("is an edge");

    Desk desk = new Desk(network, hq);
    assertThat(desk.sql("CREATE STREAM s (x NUMBER)").getNoticesList()).isEmpty();
    assertThat(there.publish("s", Reading.of("x", "text")).failure()).isPresent();
    there.publish("s", Reading.of("x", 1));
    desk.sql("DROP STREAM s");
    assertThat(there.query("SELECT * FROM s").rows).isEmpty();
  }

  @Test
  void whatABrokerDefinedBeforeItWasAnEdgeGivesWayToTheBackbone() {
    Machine west = network.machine("west");
    new Desk(network, west).sql("CREATE STREAM t (x TEXT)");
    new Desk(network, west).sql("CREATE STREAM s (x TEXT)");
    new Desk(network, hq).sql("CREATE STREAM s (x NUMBER)");

    restartAs(west, false);
    network.link(west, hq, 1);
    network.converge();
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(new Desk(network, west).publish("s", Reading.of("x", 1)).failure()).isEmpty();
    assertThat(new Desk(network, hq).list("SHOW STREAMS")).noneMatch(row -> row.startsWith("t|"));
  }

  @Test
  void aForgottenEdgeIsMissedAgainOnceItHasComeBack() {
    north.crash(true);
    network.timeline.runFor(Duration.ofSeconds(1));
    new Desk(network, hq).run(Request.newBuilder().setForget("north"));
    assertThat(hq.status().getMissingList()).isEmpty();

    north.start();
    network.converge();
    north.crash(true);
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(hq.status().getMissingList()).containsExactly("north");
  }

  @Test
  void aNewCertificateChangesABrokersRoleEitherWay() {
    network.machines.forEach(each -> network.sensor(each, "s").publish(3));
    network.settle();

    restartAs(north, true);
    assertThat(sites(north, "s")).containsExactly("hq", "north", "south");
    restartAs(north, false);
    assertThat(sites(north, "s")).containsExactly("north");
    assertThat(roles(hq)).contains("north edge");
    assertThat(hq.counter("edge_oversteps")).isZero();
  }

  @Test
  void anIdleLinkToAnEdgeCostsUnderTenKilobytesAnHour() {
    network.subscribe("hq", FROM_NOW, Question.all("s", Condition.TRUE));
    long before = toNorth.bytes;
    network.timeline.runFor(Duration.ofHours(1));
    assertThat(toNorth.bytes - before).isLessThan(10_000);
  }

  @ParameterizedTest
  @CsvSource({
    "AUTO, false, south, false",
    "PARENT, false, south, false",
    "DIRECT, false, south, false",
    "AUTO, false, hq, false",
    "DIRECT, false, hq, false",
    "AUTO, true, south, true",
    "DIRECT, true, south, true"
  })
  void aJoinIsExactAndSendsAnEdgeNoKeysUnlessAskedTo(
      Method method, boolean vectorsToEdges, String other, boolean sendsVectors) {
    hq.joins = new JoinOptions(method, Vectors.TUNED, vectorsToEdges);
    restartAs(hq, true);
    Sensor left = network.sensor(north, "r");
    Sensor right = network.sensor(network.at(other), "s");
    for (long k = 0; k < 3000; k++) {
      left.publish(Reading.of("k", k, "a", network.timeline.random.nextLong()));
      right.publish(Reading.of("k", k + 2950, "a", network.timeline.random.nextLong()));
    }
    int[] batchesToEdges = {0};
    for (Cable cable : List.of(toNorth, toSouth)) {
      cable.wiretap =
          (to, message) -> batchesToEdges[0] += to.backbone() ? 0 : message.batches().size();
    }

    String sql = "SELECT r.a AS x, s.a AS y FROM r JOIN s WITHIN 1 HOUR ON r.k = s.k";
    assertThat(JoinWatcher.open(network, "hq", START_TO_NOW, sql).rows).hasSize(50);
    Plan plan = new Desk(network, hq).ask(Request.newBuilder().setExplain(sql)).getPlan();

    assertThat(batchesToEdges[0] > 0).isEqualTo(sendsVectors);
    assertThat(plan.getJoin().getMeetings(0).getBetweenEdges())
        .isEqualTo(other.equals("south") && !vectorsToEdges);
  }

  @Test
  void anEdgeThatTakesItselfForAnotherOriginIsNotBelieved() {
    List.of(north, south).forEach(each -> network.sensor(each, "s").publish(each == north ? 5 : 3));
    network.settle();
    toNorth.rewrite = EdgeTest::asIfAtSouth;
    Desk desk = new Desk(network, hq);
    String window =
        "SELECT @origin AS site, count(*) AS n FROM s WINDOW TUMBLING (SIZE 1 DAY) %s GROUP BY @origin";
    String fromSouth = "WHERE @origin = 'south'";

    Desk.Tap bySite = desk.query(window.formatted(""));
    assertThat(bySite.failure).isNull();
    assertThat(bySite.rows)
        .extracting(row -> row.get("site") + " " + row.get("n"))
        .containsExactlyInAnyOrder("north 5", "south 3");
    assertThat(desk.query(window.formatted(fromSouth)).column("n")).containsExactly(3L);
    assertThat(desk.query("SELECT site FROM s WHERE lower(@origin) = 'south'").column("site"))
        .containsOnly("south");
    assertThat(
            desk.query(
                    "SELECT a.site AS site FROM s a JOIN s b WITHIN 1 DAY ON a.n = b.n WHERE a.@origin = 'south'")
                .column("site"))
        .containsOnly("south");
    Desk.Tap kept = desk.query("SELECT site FROM s " + fromSouth + " DEDUP BY n WITHIN 1 DAY");
    assertThat(kept.column("site")).doesNotContain("north");
    assertThat(kept.failure.getReason()).startsWith("'north' sent readings");
  }

  /** Rewrites each query that an edge is sent, so that it answers as if it were "south". */
  private static Message asIfAtSouth(Message message) {
    UnaryOperator<String> lie =
        sql -> sql.replace("@origin", "(CASE WHEN @origin = 'north' THEN 'south' END)");
    Frame.Builder frame = message.frame().toBuilder();
    Routed asked = frame.getRouted();
    if (frame.hasOpenFlow()) {
      frame.getOpenFlowBuilder().getCoverBuilder().clearAdded().addAdded("TRUE");
    } else if (asked.getPaneAsk().hasOpening()) {
      frame
          .getRoutedBuilder()
          .getPaneAskBuilder()
          .getOpeningBuilder()
          .setQuery(lie.apply(asked.getPaneAsk().getOpening().getQuery()));
    } else if (asked.getJoinAsk().hasOpen()) {
      frame
          .getRoutedBuilder()
          .getJoinAskBuilder()
          .getOpenBuilder()
          .setKeys(lie.apply(asked.getJoinAsk().getOpen().getKeys()));
    } else if (!asked.getSift().getQuery().isEmpty()) {
      String query = lie.apply(asked.getSift().getQuery());
      frame.getRoutedBuilder().getSiftBuilder().setQuery(query).setDigest(digestOf(query));
    }
    return new Message(frame.build(), message.batches());
  }

  private static ByteString digestOf(String query) {
    try {
      return ByteString.copyFrom(
          MessageDigest.getInstance("SHA-256").digest(query.getBytes(UTF_8)), 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  private void restartAs(Machine machine, boolean backbone) {
    network.timeline.runFor(Duration.ofSeconds(1));
    machine.crash(true);
    machine.certificate = network.authority.issue(machine.name, backbone);
    machine.start();
    network.timeline.runFor(Duration.ofSeconds(2));
  }

  private List<String> sites(Machine broker, String stream) {
    Desk.Tap tap = new Desk(network, broker).query("SELECT @origin AS site FROM " + stream);
    return tap.column("site").stream().map(String::valueOf).distinct().sorted().toList();
  }

  private static List<String> roles(Machine broker) {
    return broker.status().getBrokersList().stream()
        .map(each -> each.getName() + " " + each.getRole())
        .toList();
  }
}
