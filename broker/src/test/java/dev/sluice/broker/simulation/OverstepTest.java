package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.MockEdge.withOrigin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.sluice.broker.access.Identity;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Caps;
import dev.sluice.proto.wire.CatalogDigest;
import dev.sluice.proto.wire.CatalogEntry;
import dev.sluice.proto.wire.CatalogNews;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Mark;
import dev.sluice.proto.wire.Membership;
import dev.sluice.proto.wire.OpenFlow;
import dev.sluice.proto.wire.Positions;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.proto.wire.Version;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A mock with the certificate of the edge "north" is linked to "hub", beside the edge "south". */
class OverstepTest {
  private static final Version LATE = Version.newBuilder().setCounter(99).setBroker(1).build();

  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private final Machine hq = network.backbone("hq");
  private final Machine hub = network.backbone("hub");
  private final Machine south = network.edge("south");
  private final Identity.Broker stolen = network.authority.issue("north", false);
  private final Cable trunk = network.link(hub, hq, 1);
  private final Map<String, Long> ids = new HashMap<>();
  private final MockEdge north = new MockEdge(network, stolen);
  private Advert.Origin southOrigin;
  private long lastQuestionToSouth;

  OverstepTest() {
    // An edge is never told these. The tests give it them, so that nothing rests on their secrecy.
    trunk.wiretap = (receiver, message) -> overhear(message.frame());
    network.link(south, hub, 1);
    network.sensor(south, "s").publish(5);
    network.converge();
    network.settle();
    network.timeline.runFor(Duration.ofSeconds(1));
  }

  private void overhear(Frame frame) {
    Advert advert = frame.getAdvert();
    ids.put(advert.getName(), advert.getStamp().getBroker());
    advert.getOriginsList().stream()
        .filter(origin -> origin.getStream().equals("s") && advert.getName().equals("south"))
        .forEach(origin -> southOrigin = origin);
    if (frame.getRouted().hasLocate() && frame.getRouted().getTo() == ids.get("south")) {
      lastQuestionToSouth = frame.getRouted().getQuestion();
    }
  }

  static Stream<Arguments> oversteps() {
    return Stream.of(
        deed(
            "asked for readings",
            t ->
                t.north.say(
                    Frame.newBuilder()
                        .setOpenFlow(
                            OpenFlow.newBuilder()
                                .setFlow(1)
                                .setOrigin(t.southOrigin.getId())
                                .setEpoch(t.southOrigin.getEpochs(0).getId())))),
        news(
            "CREATE",
            (t, entry) ->
                entry
                    .setStream("s")
                    .getCreateBuilder()
                    .setVersion(LATE)
                    .setSql("CREATE STREAM s (x TEXT)")),
        news(
            "DROP",
            (t, entry) ->
                entry.setStream("s").getDropBuilder().setVersion(LATE).setGeneration(LATE)),
        news(
            "forget",
            (t, entry) ->
                entry
                    .setBroker(t.ids.get("south"))
                    .getStandingBuilder()
                    .setVersion(LATE)
                    .setForgotten(true)),
        advert(
            "advertised another broker",
            (t, advert) ->
                advert.getStampBuilder().setBroker(t.ids.get("south")).setRun(Long.MAX_VALUE)),
        advert("advertised another broker", (t, advert) -> advert.getStampBuilder().setBroker(99)),
        advert("as another broker", (t, advert) -> advert.setName("south")),
        advert("as a backbone broker", (t, advert) -> advert.setEdge(false)),
        advert("a century ahead", (t, advert) -> advert.getStampBuilder().setRun(Long.MAX_VALUE)),
        advert(
            "an origin of another broker",
            (t, advert) -> withOrigin(advert, t.southOrigin.getId(), "s")),
        advert("a malformed origin", (t, advert) -> withOrigin(withOrigin(advert, 5, "s"), 5, "t")),
        advert(
            "a malformed origin",
            (t, advert) -> withOrigin(advert, 5, "s").getOriginsBuilder(0).setRevision(1)),
        advert(
            "a malformed origin",
            (t, advert) -> withOrigin(advert, 5, "s").getOriginsBuilder(0).clearEpochs()),
        advert(
            "too many links",
            (t, advert) ->
                Stream.generate(advert::addNeighboursBuilder)
                    .limit(65)
                    .forEach(each -> each.setBroker(1))),
        advert(
            "more than 20000 origins",
            (t, advert) -> {
              for (int id = 1; id <= 20_001; id++) {
                withOrigin(advert, id, "made up");
              }
            }),
        deed(
            "more than once a second",
            t -> {
              for (int i = 1; i < 200; i++) {
                t.north.send(Frame.newBuilder().setAdvert(t.north.advert().setLinksRevision(i)));
              }
            }),
        deed(
            "asked twice",
            t ->
                t.north.say(
                    Frame.newBuilder().setCatalogDigest(CatalogDigest.getDefaultInstance()))),
        deed(
            "forged a revocation",
            t ->
                t.north.say(
                    Frame.newBuilder().setRevocation(ByteString.copyFromUtf8("revoked 3")))),
        deed(
            "too large to pass on",
            t -> t.north.say(t.answerToLocate().setRefusal("x".repeat(15 << 20)))),
        deed(
            "answered for another broker",
            t -> t.north.say(t.answerToLocate().setFrom(t.ids.get("south")))),
        deed("with something else", t -> t.north.say(t.answerToLocate().setAgreed(true))),
        deed(
            "a position in an origin of another",
            t -> {
              Routed.Builder answer = t.answerToLocate();
              answer
                  .getPositionsBuilder()
                  .addEntriesBuilder()
                  .setOrigin(t.southOrigin.getId())
                  .setPosition(1000);
              t.north.say(answer);
            }),
        deed(
            "more than its link carries",
            t -> {
              t.north.send(Frame.newBuilder().setCaps(Caps.newBuilder().setBytesPerSecond(125)));
              t.fillShapedLink();
            }));
  }

  private static Arguments deed(String reason, Consumer<OverstepTest> deed) {
    return arguments(reason, named(reason, deed));
  }

  private static Arguments advert(String reason, BiConsumer<OverstepTest, Advert.Builder> lie) {
    return deed(
        reason,
        t -> {
          Advert.Builder advert = t.north.advert();
          lie.accept(t, advert);
          t.north.say(advert);
        });
  }

  private static Arguments news(
      String what, BiConsumer<OverstepTest, CatalogEntry.Builder> decide) {
    Consumer<OverstepTest> deed =
        t -> {
          CatalogNews.Builder news = CatalogNews.newBuilder();
          decide.accept(t, news.getEntryBuilder());
          t.north.say(Frame.newBuilder().setCatalogNews(news));
        };
    return arguments("tried to change the catalog", named(what, deed));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("oversteps")
  void anEdgeThatOverstepsIsCutOffAndReportedAndHarmsNobody(
      String reason, Consumer<OverstepTest> deed) {
    assertThat(north.join(hub).closed).isFalse();

    deed.accept(this);
    network.timeline.runFor(Duration.ofSeconds(1));

    assertCutOff(north, reason);
    assertUnharmed();
  }

  @Test
  void anEdgeAsksNoQuestionOfAnyKindInItsOwnNameOrAnothers() {
    for (FieldDescriptor kind : Routed.getDescriptor().getRealOneofs().get(0).getFields()) {
      for (long from : List.of(MockEdge.ID, ids.get("hq"))) {
        MockEdge asker = new MockEdge(network, stolen).join(hub);
        Routed.Builder question = Routed.newBuilder().setFrom(from).setTo(ids.get("south"));
        asker.say(question.setField(kind, Routed.getDefaultInstance().getField(kind)));
        assertThat(asker.refusal()).endsWith("asked a question, " + kind.getName());
        network.timeline.runFor(Duration.ofSeconds(2));
      }
    }
    assertUnharmed();
  }

  @Test
  void everyOtherKindOfFrameIsDenied() {
    Set<String> allowed =
        Set.of("refused", "ping", "mark", "caps", "slice", "flow_ended", "revocation_digest");
    for (FieldDescriptor kind : Frame.getDescriptor().getRealOneofs().get(0).getFields()) {
      if (!allowed.contains(kind.getName())) {
        MockEdge sender = new MockEdge(network, stolen).join(hub);
        sender.say(Frame.newBuilder().setField(kind, Frame.getDefaultInstance().getField(kind)));
        assertThat(sender.refusal()).as(kind.getName()).startsWith("'north' is an edge, and ");
        network.timeline.runFor(Duration.ofSeconds(2));
      }
    }
    assertUnharmed();
  }

  @Test
  void anEdgeTakesNoOtherBrokersIdNameOrSiteEvenWhileThatIsDown() {
    south.crash(true);
    hq.crash(true);
    for (String victim : List.of("south", "hq", "hub")) {
      MockEdge impostor = new MockEdge(network, stolen);
      impostor.hello.setBroker(ids.get(victim));
      assertThat(impostor.join(hub).refusal()).containsAnyOf("id of another", "has a copy");
    }
    north.hello.setName("south");
    assertThat(north.join(hub).refusal()).contains("good for no other name");
    MockEdge colleague = new MockEdge(network, stolen);
    colleague.hello.setSite(5);
    assertThat(colleague.join(hub).refusal()).contains("need a backbone certificate");

    south.start();
    hq.start();
    network.timeline.runFor(Duration.ofSeconds(5));
    assertUnharmed();
  }

  @Test
  void anEdgeThatTakesAnIdAtABrokerWhichHasNotMetItsOwnerLosesItWhenTheyMeet() {
    Machine fresh = network.backbone("fresh");
    north.hello.setBroker(ids.get("hq"));
    north.join(fresh);
    Advert.Builder ahead = north.advert();
    ahead.getStampBuilder().setRun(Instant.parse("2100-01-01T00:00:00Z").toEpochMilli() << 20);
    north.say(ahead);

    network.link(fresh, hq, 1);
    network.timeline.runFor(Duration.ofSeconds(2));

    assertThat(north.refusal()).contains("has the id of another broker");
    assertThat(new Desk(network, fresh).query("SELECT * FROM s").rows).hasSize(5);
  }

  @Test
  void anEdgeMakesUpOnlySoManyBrokersAndLinks() {
    for (int id = 1; id <= 17; id++) {
      MockEdge again = new MockEdge(network, stolen);
      again.hello.setBroker(id);
      assertThat(again.join(hub).closed).isEqualTo(id == 17);
      again.transport.close();
      network.timeline.runFor(Duration.ofSeconds(1));
    }
    Desk desk = new Desk(network, hq);
    desk.run(Request.newBuilder().setForget("north"));
    for (int link = 1; link <= 17; link++) {
      assertThat(new MockEdge(network, stolen).join(hub).closed).isEqualTo(link == 17);
    }
  }

  @Test
  void anEdgeSetsNoClock() {
    hub.crash(true);
    hub.setClockError(Duration.ofNanos(-Life.START_NANOS));
    hq.crash(true);
    hub.start();
    north.hello.setWallNanos(Life.START_NANOS * 3);
    north.join(hub).transport.close();

    Desk desk = new Desk(network, hub);
    desk.publish("t", Reading.of("x", 1));
    Object time = desk.query("SELECT @time AS at FROM t").rows.get(0).get("at");
    assertThat((Instant) time).isBefore(Authority.START.plus(Duration.ofDays(1)));
  }

  @Test
  void anEdgeCannotPassForAPartOfASiteThatNobodyMisses() {
    north.join(hub);
    north.say(
        north
            .advert()
            .setMembership(Membership.newBuilder().setSite(5).setRole(Membership.Role.GATEWAY)));
    north.transport.close();
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(hq.status().getMissingList()).containsExactly("north");
  }

  @Test
  void anAnswerToAQuestionThatWasPutToAnotherOrToNobodyGoesNoFurther() {
    north.join(hub);
    Routed.Builder answer = answerToLocate().setPositions(Positions.getDefaultInstance());
    north.say(answer);

    long bytes =
        network.bytesDuring(
            () -> {
              north.say(answer);
              north.say(answer.setQuestion(lastQuestionToSouth));
              north.say(answer.setTo(ids.get("south")));
            });

    assertThat(bytes).isZero();
  }

  @Test
  void aMalformedAnswerDoesNotCloseTheBackboneLinkThatItCrosses() {
    north.join(hub).say(withOrigin(north.advert(), 5, "t"));
    subscribe("SELECT * FROM t DEDUP BY x WITHIN 1 SECOND");
    Routed.Builder heads = north.answerTo(Routed.BodyCase.LOCATE);
    heads.getPositionsBuilder().addEntriesBuilder().setOrigin(5).setEpoch(1);
    north.say(heads);

    Routed.Builder page = north.answerTo(Routed.BodyCase.SIFT);
    page.getSiftedBuilder().setLength(3);
    north.say(page);
    north.transport.close();

    assertUnharmed();
    assertThat(events("link_down")).noneMatch(text -> text.contains("'hub'"));
  }

  @Test
  void anEdgeThatWithholdsItsHeadsIsNamed() {
    north.join(hub);
    answerToLocate();
    for (int i = 0; i < 7; i++) {
      north.say(Frame.newBuilder().setMark(Mark.getDefaultInstance()));
      network.timeline.runFor(Duration.ofSeconds(10));
    }
    north.transport.close();

    assertThat(events("edge_unresponsive")).singleElement().asString().contains("'north'");
  }

  @Test
  void repliesDoNotPileUpForAnEdgeThatDoesNotRead() {
    north.join(hub).transport.setReading(false);
    for (int i = 0; i < 20_000; i++) {
      north.send(Frame.newBuilder().setMark(Mark.getDefaultInstance()));
    }
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(hub.longestQueue()).isLessThan(20_000);
  }

  @Test
  void anEdgeIsToldNothingOfOtherEdges() {
    Machine west = network.edge("west");
    network.link(west, hq, 1);
    network.converge();
    west.crash(true);
    north.join(hub);
    new Desk(network, hq).run(Request.newBuilder().setForget("west"));

    String heard = north.heard.toString();
    assertThat(heard).contains("\"hq\"", Long.toUnsignedString(ids.get("hq")));
    assertThat(heard)
        .doesNotContain("south", "\"west\"", "origins")
        .doesNotContain(Long.toUnsignedString(ids.get("south")))
        .doesNotContain(Long.toUnsignedString(ids.get("west")));
  }

  private void subscribe(String sql) {
    Client client = network.client(hq);
    var request = Subscribe.newBuilder().addQueries(sql);
    client.handle(client.session.subscribe(request.build()), event -> {});
    network.timeline.runFor(Duration.ofSeconds(1));
  }

  private Routed.Builder answerToLocate() {
    subscribe("SELECT * FROM s");
    return north.answerTo(Routed.BodyCase.LOCATE);
  }

  /** Has the hub owe a credit for each of very many slices. */
  private void fillShapedLink() {
    north.say(withOrigin(north.advert(), 5, "t"));
    subscribe("SELECT * FROM t");
    Routed.Builder heads = north.answerTo(Routed.BodyCase.LOCATE);
    heads.getPositionsBuilder().addEntriesBuilder().setOrigin(5).setEpoch(1);
    north.say(heads);
    network.timeline.runFor(Duration.ofSeconds(5));
    Frame.Builder slice = Frame.newBuilder();
    slice.getSliceBuilder().setFlow(1).setLength(1).setCredit(true);
    for (int i = 0; i < 110_000 && !north.closed; i++) {
      north.send(slice);
      if (i % 1000 == 0) {
        network.timeline.runFor(Duration.ofMillis(50));
      }
    }
  }

  private void assertCutOff(MockEdge edge, String reason) {
    assertThat(edge.closed).isTrue();
    assertThat(edge.refusal()).startsWith("'north' is an edge, and ").contains(reason);
    assertThat(edge.heard).noneMatch(Frame::hasSlice);
    assertThat(events("edge_overstepped")).containsExactly("Cut off: " + edge.refusal());
  }

  private void assertUnharmed() {
    Desk desk = new Desk(network, hq);
    assertThat(desk.query("SELECT @origin AS site FROM s").column("site"))
        .hasSize(5)
        .containsOnly("south");
    assertThat(desk.list("SHOW STREAMS")).contains("s|south|");
    assertThat(hq.status().getBrokersList())
        .extracting(Status.Broker::getName)
        .containsExactly("hq", "hub", "south");
  }

  private List<String> events(String kind) {
    String sql = "SELECT message FROM _events WHERE event = '" + kind + "'";
    return new Desk(network, hq)
        .query(sql).column("message").stream().map(String::valueOf).toList();
  }
}
