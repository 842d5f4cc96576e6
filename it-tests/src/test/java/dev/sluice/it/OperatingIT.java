package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** {@code sql}, {@code forget}, {@code cancel} and {@code _events}, between real processes. */
class OperatingIT extends OwnNetwork {
  @Test
  void aDefinitionReachesASiteAndOutlivesAKill() {
    Site hq = sandbox.broker("hq");
    Site north = sandbox.broker("north", hq.address());
    hq.awaitBrokers(2);
    hq.sluice("sql", "CREATE STREAM tides (level NUMBER) WITH (time = 'at', zone = '+01:00')")
        .exits(0);
    north.process().kill();
    north.start();

    north.publish("tides", "{\"at\": \"2026-03-01 13:00\", \"level\": 1.5}\n");
    Run refused =
        north.sluice("pub", "tides").type("{\"at\": \"2026-03-01\", \"level\": \"low\"}\n");
    assertThat(refused.exits(2).err())
        .contains("reading 1: 'level' is the text 'low'", "0 readings were stored");
    hq.awaitBrokers(2);
    assertThat(hq.ask("SELECT @time, level FROM tides").exits(0).out())
        .isEqualTo("{\"@time\":\"2026-03-01T12:00:00Z\",\"level\":1.5}\n");
    assertThat(hq.ask("SELECT levle FROM tides").exits(2).err()).contains("no field 'levle'");
    assertThat(hq.sluice("sql", "DESCRIBE tides", "--format", "csv").exits(0).out())
        .isEqualTo("field,type,kinds,brokers\nlevel,NUMBER,number,north\nat,,text,north\n");
  }

  @Test
  void aSubscriptionIsCancelledFromAnotherBrokerAndADeadSiteForgotten() {
    Site hq = sandbox.broker("hq");
    Site north = sandbox.broker("north", hq.address());
    hq.awaitBrokers(2);
    north.publish("s", Site.counting(0, 3));
    Run doomed = north.subscribe("SELECT n FROM s");
    String id = hq.sluice("sql", "SHOW SUBSCRIPTIONS").exits(0).rows().get(0).get("id").asString();
    hq.sluice("cancel", id).exits(0);
    assertThat(doomed.exits(1).err()).contains("an operator at 'hq' cancelled");

    north.process().kill();
    hq.awaitBrokers(1);
    hq.ask("SELECT n FROM s").exits(3);
    hq.sluice("forget", "north").exits(0);
    hq.process().kill();
    hq.start();
    assertThat(hq.ask("SELECT event FROM _events").exits(0).out())
        .containsSubsequence("link_up", "link_down", "broker_forgotten");
  }
}
