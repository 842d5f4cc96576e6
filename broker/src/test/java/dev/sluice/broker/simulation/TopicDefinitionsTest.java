package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** CREATE, DROP, DESCRIBE and SHOW, for topics. */
class TopicDefinitionsTest {
  private static final String CREATE =
      "CREATE STREAM 'tele/+/SENSOR' WITH (time = 'Time', zone = 'Europe/Oslo')";
  private static final Instant NOON = Instant.parse("2020-01-15T12:00:00Z");

  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
  private final Devices devices = new Devices(network, "site");
  private final Desk hq = new Desk(network, "hq");

  /** Returns each message's own time, or null if it took its arrival. */
  private List<Instant> times() {
    return hq.query("SELECT @time FROM '#'").column("@time").stream()
        .map(Instant.class::cast)
        .map(time -> time.isBefore(Instant.parse("2026-01-01T00:00:00Z")) ? time : null)
        .toList();
  }

  @Test
  void theMostSpecificDefinitionGivesTheTimeAndAnUnreadableOneIsCounted() {
    hq.sql(CREATE);
    hq.sql("CREATE STREAM 'tele/#' WITH (time = 'params.ts')");
    hq.sql("CREATE STREAM 'senml/+' WITH (time = '@payload[1].bt')");
    devices.site.crash(true);
    devices.site.start();
    network.converge();
    devices
        .send("tele/a/SENSOR", "{\"Time\":\"2020-01-15T13:00:00\",\"params\":{\"ts\":1}}")
        .send("tele/a/rpc", "{\"params\":{\"ts\":1579089600.37}}")
        .send("senml/a", "[{\"bt\":1579089600000}]")
        .send("other", "{\"Time\":\"2020-01-15T13:00:00\"}")
        .send("tele/a/SENSOR", "{\"Time\":\"soon\"}")
        .send("tele/a/SENSOR", "{\"Time\":1e300}")
        .send("tele/a/LWT", "Offline")
        .deliver();

    assertThat(times()).containsExactly(NOON, NOON.plusMillis(370), NOON, null, null, null, null);
    assertThat(devices.site.counter("unreadable_times")).isEqualTo(3);
  }

  @Test
  void oneDevicesDatesSettleNothingAboutAnothers() {
    hq.sql("CREATE STREAM '#' WITH (time = 't')");
    devices.send("a", "{\"t\":\"15/01/2020 12:00\"}").send("b", "{\"t\":\"02/01/2020 12:00\"}");
    devices.send("c", "{\"t\":\"01/15/2020 12:00\"}").deliver();

    assertThat(times()).containsExactly(NOON, null, NOON);
  }

  @Test
  void whatCannotHoldForOneFilterIsRefusedByName() {
    assertThat(hq.refusalOf("CREATE STREAM 'a/+' WITH (retention = '1 day')"))
        .contains("retention cannot hold for 'a/+'", "CREATE STREAM '#'");
    assertThat(hq.refusalOf("CREATE STREAM 'a/+' WITH (when_full = 'refuse')"))
        .startsWith("when_full");
    assertThat(hq.refusalOf("CREATE STREAM '#' (v NUMBER)")).contains("no checked types");
    assertThat(hq.refusalOf("DROP STREAM 'a/+'")).contains("DROP STREAM '#'");
  }

  @Test
  void retentionHoldsForAllTopicsTogether() {
    hq.sql("CREATE STREAM '#' WITH (retention = '1 minute')");
    devices.send("a", "1").deliver();
    network.timeline.runFor(Duration.ofMinutes(2));
    devices.send("b", "2").deliver();

    assertThat(hq.query("SELECT @payload FROM '#'").column("@payload")).containsExactly(2L);
  }

  @Test
  void droppingAFilterKeepsItsMessagesAndDroppingAllDoesNot() {
    String payload = "{\"Time\":\"2020-01-15T13:00:00\"}";
    hq.sql(CREATE);
    devices.send("tele/a/SENSOR", payload).deliver();
    assertThat(hq.sql("DROP STREAM 'tele/+/SENSOR'").getSummary()).endsWith("its messages stay");
    devices.send("tele/a/SENSOR", payload).deliver();
    assertThat(times()).containsExactly(NOON, null);

    hq.sql("DROP STREAM '#'");
    assertThat(times()).isEmpty();
  }

  @Test
  void listingsShowFiltersAndTheFieldsOnThem() {
    hq.sql(CREATE);
    devices
        .send("tele/a/SENSOR", "{\"Time\":1}")
        .send("tele/b/SENSOR", "ON")
        .send("x", "{\"y\":1}")
        .deliver();

    assertThat(hq.list("SHOW STREAMS")).contains("'#'|site|", "'tele/+/SENSOR'||" + CREATE);
    assertThat(hq.list("DESCRIBE 'tele/+/SENSOR'"))
        .containsExactlyInAnyOrder(
            "@topic||text|site", "@payload||text, nested|site", "Time||number|site");
    assertThat(hq.refusalOf("DESCRIBE 'none/#'")).contains("'none/#'");
  }
}
