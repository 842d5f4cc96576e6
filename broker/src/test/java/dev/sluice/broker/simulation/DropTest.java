package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Desk.Tap;
import dev.sluice.proto.wire.Request;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** DROP STREAM takes the readings that came before it, and no others, however late it arrives. */
class DropTest {
  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
  private final Desk site = new Desk(network, "site");
  private final Desk hq = new Desk(network, "hq");
  private final Cable uplink = network.cables.get(0);

  private void publish(Desk desk, String value) {
    assertThat(desk.publish("s", Reading.of("v", value)).failure()).isEmpty();
    network.timeline.runFor(Duration.ofSeconds(1));
  }

  private List<Object> stored() {
    Tap answer = hq.query("SELECT v FROM s");
    assertThat(answer.incomplete).isFalse();
    return answer.column("v");
  }

  private void heal() {
    network.cables.forEach(Cable::heal);
    network.timeline.runFor(Duration.ofMinutes(2));
  }

  @Test
  void aDroppedStreamIsGoneEverywhereAndMayBeUsedAgain() {
    hq.sql("CREATE STREAM s (v TEXT)");
    Tap live = hq.watch("SELECT v FROM s");
    publish(site, "old");
    hq.sql("DROP STREAM s");

    assertThat(stored()).isEmpty();
    assertThat(site.list("SHOW STREAMS")).noneMatch(row -> row.startsWith("s|"));
    assertThat(site.refusalOf("DESCRIBE s")).startsWith("there is no stream");
    assertThat(site.refusalOf("DROP STREAM s")).startsWith("there is no stream");
    site.sql("DROP STREAM IF EXISTS s");

    site.publish("s", Reading.of("v", 7));
    assertThat(stored()).containsExactly(7L);
    assertThat(live.column("v")).containsExactly("old", 7L);
    assertThat(hq.list("DESCRIBE s")).containsExactly("v||number|site");
    hq.sql("DROP STREAM s");
    assertThat(stored()).isEmpty();
  }

  @Test
  void aSiteThatHearsLateKeepsWhatCameAfterWhateverItsClockSays() {
    network.at("site").setClockError(Duration.ofDays(400));
    network.timeline.runFor(Duration.ofMinutes(1));
    publish(site, "before");
    uplink.goDark();
    publish(site, "cut off, before");
    hq.sql("DROP STREAM s");
    hq.sql("CREATE STREAM s (v TEXT)");
    publish(site, "cut off, after");
    network.at("hub").crash(false);
    network.timeline.runFor(Duration.ofHours(1));
    network.at("hub").start();
    heal();

    assertThat(stored()).containsExactly("cut off, after");
  }

  @Test
  void aSiteThatJoinsLaterKeepsItsReadings() {
    publish(site, "old");
    hq.sql("DROP STREAM s");
    network.timeline.runFor(Duration.ofMinutes(1));
    Machine newcomer = network.machine("new");
    publish(new Desk(network, newcomer), "new");
    network.link(newcomer, network.at("hub"), 1);
    heal();

    assertThat(stored()).containsExactly("new");
  }

  @Test
  void aDropSparesAGenerationThatItDidNotName() {
    hq.sql("CREATE STREAM s");
    uplink.goDark();
    site.sql("CREATE OR REPLACE STREAM s (v TEXT)");
    publish(site, "newer generation");
    publish(hq, "dropped");
    hq.sql("DROP STREAM s");
    heal();

    assertThat(stored()).containsExactly("newer generation");
    assertThat(hq.list("SHOW STREAMS")).contains("s|site|CREATE STREAM s (v TEXT)");
  }

  @Test
  void oneGenerationIsDroppedOnceHoweverOftenThatIsAsked() {
    publish(site, "old");
    uplink.goDark();
    Request.Builder drop = site.statement("DROP STREAM s");
    site.run(drop);
    publish(site, "new");
    site.run(drop);
    hq.sql("DROP STREAM s");
    heal();

    assertThat(stored()).containsExactly("new");
  }

  @Test
  void aPowerCutAtAnyMomentOfADropLeavesItWhole() {
    for (int millis = 0; millis < 150; millis += 3) {
      publish(site, "old");
      var dropped = hq.client.session.ask(hq.statement("DROP STREAM s").build());
      network.timeline.runFor(Duration.ofMillis(millis));
      network.at("site").crash(true);
      network.at("site").start();
      assertThat(hq.await(dropped).hasExecuted()).isTrue();
      publish(site, "new");
      network.timeline.runFor(Duration.ofSeconds(5));

      assertThat(stored()).as("cut after %d ms", millis).containsExactly("new");
    }
  }
}
