package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Identity;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Revocations and warnings, in a row of brokers: the edge north, hub, hq and the edge south. */
class CertificatesTest {
  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private final Machine hq = network.backbone("hq");
  private final Machine hub = network.backbone("hub");
  private final Machine north = network.edge("north");
  private final Machine south = network.edge("south");
  private final Cable trunk = network.link(hub, hq, 1);

  CertificatesTest() {
    network.link(north, hub, 1);
    network.link(south, hq, 1);
    network.converge();
    new Desk(network, north).publish("s", Reading.of("n", 0));
    pause();
  }

  @Test
  void aRevocationEndsLiveLinksAndSubscribersAreToldAndWaitNoLonger() {
    Desk desk = new Desk(network, hq);
    Desk.Tap live = desk.watch("SELECT * FROM s");
    Desk.Tap counts = desk.watch("SELECT count(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND)");

    revoke(north, hq);
    new Desk(network, north).publish("s", Reading.of("n", 1));
    desk.publish("s", Reading.of("n", 2));
    pause();

    assertThat(live.column("n")).containsExactly(2L);
    assertThat(live.notices)
        .singleElement()
        .asString()
        .startsWith("the certificate of 'north' was revoked");
    assertThat(counts.notices).isEqualTo(live.notices);
    assertThat(counts.column("@missing")).hasSize(1).containsOnlyNulls();
    assertThat(hq.status().getMissingList()).isEmpty();
    assertThat(hq.status().getRevokedList()).containsExactly("north");
    assertThat(events(hq, "certificate_revoked")).hasSize(3).containsOnly("north");
    assertThat(desk.query("SELECT * FROM s").incomplete).isTrue();

    desk.run(Request.newBuilder().setForget("north"));
    assertThat(desk.query("SELECT * FROM s").notices).isEmpty();
    assertThat(hq.status().getRevokedList()).isEmpty();
  }

  @Test
  void itReachesABrokerThatWasCutOffAndOutlastsRestarts() {
    trunk.goDark();
    revoke(north, hq);
    hq.crash(false);
    hq.start();
    network.timeline.runFor(Duration.ofMinutes(1));
    assertThat(neighbours(hub)).containsExactly("north");

    trunk.heal();
    network.timeline.runFor(Duration.ofMinutes(1));
    assertThat(neighbours(hub)).containsExactly("hq");

    hq.crash(true);
    hub.crash(false);
    hub.start();
    network.timeline.runFor(Duration.ofMinutes(1));
    assertThat(neighbours(hub)).isEmpty();
    assertThat(hub.status().getRevokedList()).containsExactly("north");
  }

  @Test
  void aNewCertificateLetsTheSiteBackInWithAllThatItStored() {
    Desk.Tap live = new Desk(network, hq).watch("SELECT * FROM s");
    Identity.Broker old = north.certificate;
    revoke(north, hq);
    new Desk(network, north).publish("s", Reading.of("n", 1));

    north.crash(true);
    north.certificate = network.authority.issue("north", false);
    north.start();
    pause();

    assertThat(live.column("n")).containsExactly(1L);
    assertThat(live.notices).hasSize(2).last().isEqualTo("'north' is back in reach");
    north.crash(true);
    assertThat(new MockEdge(network, old).join(hq).refusal()).contains("has been revoked");
    assertThat(hq.status().getMissingList()).containsExactly("north");
  }

  @Test
  void anEdgeShunsARevokedBackboneBrokerAndMayCarryTheNews() {
    network.link(north, hq, 1);
    trunk.goDark();
    network.timeline.runFor(Duration.ofMinutes(1));

    revoke(hub, south);

    assertThat(neighbours(north)).containsExactly("hq");
    assertThat(hq.counter("edge_oversteps")).isZero();
  }

  @Test
  void eventsWarnOfEachCertificateThatEndsWithinHalfAYearEvenIn1970() {
    assertThat(events(hq, "certificate_warning")).isEmpty();
    Instant soon = Authority.START.plus(Duration.ofDays(180).plusMinutes(30));
    north.crash(true);
    north.certificate = new Identity.Broker("north", false, BigInteger.TEN, soon);
    north.setClockError(Duration.ofNanos(-Life.START_NANOS));
    network.authority.ends = soon;
    north.start();
    pause();
    assertThat(events(hq, "certificate_warning")).isEmpty();

    network.timeline.runFor(Duration.ofHours(3));

    assertThat(events(north, "certificate_warning")).containsExactly("north", "authority");
    assertThat(events(hq, "certificate_warning"))
        .containsExactlyInAnyOrder("north", "north", "authority");
  }

  @Test
  void aRenewalOfACertificateThatEndsSoonMakesEachLinkAgainOnce() {
    north.crash(true);
    Instant soon = Authority.START.plus(Duration.ofDays(20));
    north.certificate = new Identity.Broker("north", false, BigInteger.TEN, soon);
    north.start();
    pause();
    assertThat(events(hq, "certificate_warning")).containsExactly("north", "north");

    int linksMade = events(north, "link_up").size();
    north.life().certificate = network.authority.issue("north", false);
    north.gate().renew(north.life().certificate, network.authority.ends);
    network.timeline.runFor(Duration.ofHours(26));

    assertThat(events(north, "link_up")).hasSize(linksMade + 1);
    assertThat(events(hq, "certificate_warning")).hasSize(2);
    assertThat(neighbours(north)).containsExactly("hub");
  }

  private void revoke(Machine whom, Machine where) {
    where.learn(network.authority.revoke(whom.certificate));
    pause();
  }

  private void pause() {
    network.timeline.runFor(Duration.ofSeconds(10));
  }

  private static List<String> neighbours(Machine broker) {
    return broker.status().getLinksList().stream().map(Status.Link::getPeer).toList();
  }

  private List<Object> events(Machine broker, String kind) {
    String sql = "SELECT subject FROM _events WHERE event = '" + kind + "'";
    return new Desk(network, broker).query(sql).column("subject");
  }
}
