package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.MockEdge.withOrigin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Mark;
import dev.sluice.proto.wire.Membership;
import dev.sluice.proto.wire.Positions;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an edge cannot pass for, make up, hold up or learn, in more steps than one frame. */
class EdgeBoundsTest extends StolenEdge {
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
}
