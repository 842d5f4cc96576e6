package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import org.junit.jupiter.api.Test;

/** The edge "north" dials the backbone broker "hub", which dials "hq"; all over real TLS. */
class EdgeIT extends OwnNetwork {
  private static final String LOGIN = "--login=ops.login";
  private static final String ALL = "SELECT n FROM s";

  private Trust trust;

  @Test
  void anEdgeReadsOnlyItsOwnSiteAndItsRevocationReachesABrokerThatWasDown() {
    trust = Trust.init(sandbox, "authority");
    Site hq = trust.site("hq", "--backbone").start();
    Site hub = trust.site("hub", "--backbone", hq.address()).start();
    Site north = trust.site("north", "--days 20", hub.address()).start();
    trust.certificate("ops", "--admin --at hq --at north");
    publish(hq, 0);
    publish(north, 1);
    Run live = hq.subscribe(ALL, "--from=start", LOGIN).untilRows(2);

    Run local = north.sluice("sub", ALL, "--from=start", "--to=now", LOGIN).exits(0);
    assertThat(Run.numbers(local.out(), "n")).containsExactly(1);
    assertThat(local.err()).contains("'north' is an edge, and sees only its own site");
    hub.process().untilSaid("The certificate of 'north' ends at");

    hub.stop();
    trust.revoke("north", "hq");
    live.untilSaid("the certificate of 'north' was revoked");
    hub.start();
    north.process().untilSaid("the certificate of 'north' has been revoked");
    publish(north, 2);
    assertThat(hq.sluice("status", LOGIN).exits(0).out())
        .containsPattern("hub +backbone")
        .containsPattern("north +revoked");
    assertThat(live.rows()).hasSize(2);

    trust.run("broker north --out @north.credentials --replace");
    assertThat(Run.numbers(live.untilRows(3).out(), "n")).containsExactlyInAnyOrder(0, 1, 2);
  }

  private void publish(Site site, int n) {
    try (ThinPeer peer = trust.connect(site, "ops")) {
      Publisher publisher = peer.publisher("s");
      publisher.publish(Reading.of("n", n));
      publisher.flush();
    }
  }
}
