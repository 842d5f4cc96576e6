package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.Login;
import dev.sluice.client.PeerOptions;
import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The edge "north" dials the backbone broker "hub", which dials "hq"; all over real TLS. */
class EdgeIT extends OwnNetwork {
  private static final String LOGIN = "--login=ops.login";
  private static final String ALL = "SELECT n FROM s";

  @Test
  void anEdgeReadsOnlyItsOwnSiteAndItsRevocationReachesABrokerThatWasDown() throws IOException {
    trust(
        """
        sluice trust init
        sluice trust broker hq --backbone
        sluice trust broker hub --backbone
        sluice trust broker north --days 20
        sluice trust token ops --admin --credentials hq.credentials --credentials north.credentials
        """);
    Site hq = start("hq");
    Site hub = start("hub", hq.address());
    Site north = start("north", hub.address());
    publish(hq, 0);
    publish(north, 1);
    Run live = hq.subscribe(ALL, "--from=start", LOGIN).untilRows(2);

    Run local = north.sluice("sub", ALL, "--from=start", "--to=now", LOGIN).exits(0);
    assertThat(Run.numbers(local.out(), "n")).containsExactly(1);
    assertThat(local.err()).contains("'north' is an edge, and sees only its own site");
    hub.process().untilSaid("The certificate of 'north' ends at");

    hub.stop();
    trust("sluice trust revoke north --credentials hq.credentials");
    live.untilSaid("the certificate of 'north' was revoked");
    hub.start();
    north.process().untilSaid("the certificate of 'north' has been revoked");
    publish(north, 2);
    assertThat(hq.sluice("status", LOGIN).exits(0).out())
        .containsPattern("hub +backbone")
        .containsPattern("north +revoked");
    assertThat(live.rows()).hasSize(2);

    trust("sluice trust broker north --replace");
    assertThat(Run.numbers(live.untilRows(3).out(), "n")).containsExactlyInAnyOrder(0, 1, 2);
  }

  private void trust(String commands) {
    sandbox.shell(Map.of(), "set -e\n" + commands).exits(0);
  }

  private Site start(String name, String... peers) {
    return sandbox.site(name, peers).with("--credentials " + name + ".credentials").start();
  }

  private void publish(Site site, int n) throws IOException {
    PeerOptions options = PeerOptions.defaults().login(Login.read(sandbox.path("ops.login")));
    try (ThinPeer peer = ThinPeer.connect(site.address(), options)) {
      Publisher publisher = peer.publisher("s");
      publisher.publish(Reading.of("n", n));
      publisher.flush();
    }
  }
}
