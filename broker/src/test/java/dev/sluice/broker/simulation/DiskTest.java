package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Watcher.Range.FROM_NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.simulation.Question.Condition;
import dev.sluice.client.session.Outbox;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What goes from a disk goes by rule, and whoever needed it is told. */
class DiskTest {
  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
  private final Timeline timeline = network.timeline;
  private final Machine site = network.at("site");
  private final Desk atSite = new Desk(network, site);
  private final Desk atHq = new Desk(network, "hq");

  private Outbox publish(String stream, long from, long to) {
    return atSite.publish(
        stream,
        LongStream.range(from, to)
            .mapToObj(n -> Reading.of("n", n, "noise", timeline.random.nextLong()))
            .toArray(Reading[]::new));
  }

  private static List<Object> range(long from, long to) {
    return LongStream.range(from, to).<Object>mapToObj(n -> n).toList();
  }

  private void restartSite() {
    site.crash(true);
    site.start();
    timeline.runFor(Duration.ofSeconds(2));
  }

  private List<Object> events(String kind) {
    return atHq.query("SELECT message FROM _events WHERE event = '" + kind + "'").column("message");
  }

  @Test
  void nothingExpiresUnlessARetentionSaysSo() {
    atHq.sql("CREATE STREAM brief WITH (retention = '1 hour')");
    publish("brief", 0, 10);
    publish("kept", 0, 10);
    timeline.runFor(Duration.ofMinutes(59));
    publish("brief", 10, 20);
    assertThat(atHq.query("SELECT n FROM brief").column("n")).isEqualTo(range(0, 20));

    timeline.runFor(Duration.ofMinutes(3));
    restartSite();
    Desk.Tap brief = atHq.query("SELECT n FROM brief");
    assertThat(brief.column("n")).isEqualTo(range(10, 20));
    assertThat(brief.notices)
        .singleElement()
        .asString()
        .contains("0 to 9 of 'brief' at 'site'", "retention");
    assertThat(atHq.query("SELECT n FROM kept").column("n")).isEqualTo(range(0, 10));
    assertThat(events("range_expired")).hasSize(1);
  }

  @Test
  void aClockThatIsSetForwardExpiresNothingEarly() {
    atHq.sql("CREATE STREAM brief WITH (retention = '1 hour')");
    publish("brief", 0, 10);
    site.setClockError(Duration.ofDays(365));
    timeline.runFor(Duration.ofMinutes(59));
    assertThat(atHq.query("SELECT n FROM brief").column("n")).hasSize(10);
    timeline.runFor(Duration.ofMinutes(3));
    assertThat(atHq.query("SELECT n FROM brief").column("n")).isEmpty();
  }

  @Test
  void aDroppedStreamStartsEmptyEvenFromACacheAndNobodyLacksAnything() {
    atHq.watch("SELECT n FROM s");
    publish("s", 0, 1000);
    timeline.runFor(Duration.ofSeconds(1));
    long before = site.disk().bytes();
    atHq.sql("DROP STREAM s");
    publish("s", 1000, 1010);
    Desk.Tap all = atHq.query("SELECT n FROM s");
    assertThat(all.column("n")).isEqualTo(range(1000, 1010));
    assertThat(all.notices).isEmpty();
    assertThat(site.disk().bytes()).isLessThan(before - 6000);
  }

  @Test
  void atTheBudgetTheOldestOfTheLargestStreamGo() {
    site.budgetBytes = 100_000;
    restartSite();
    publish("small", 0, 100);
    for (int i = 0; i < 300; i++) {
      publish("large", i * 100L, i * 100L + 100);
    }
    timeline.runFor(Duration.ofSeconds(1));
    assertThat(site.disk().bytes()).isBetween(80_000L, 100_000L);
    assertThat(atHq.query("SELECT n FROM small").column("n")).isEqualTo(range(0, 100));
    Desk.Tap large = atHq.query("SELECT n FROM large");
    long first = (Long) large.column("n").get(0);
    assertThat(large.column("n")).isEqualTo(range(first, 30_000));
    assertThat(large.notices)
        .singleElement()
        .asString()
        .contains("0 to " + (first - 1), "disk budget");
    assertThat(events("disk_warning")).singleElement().asString().contains("80%");
  }

  @Test
  void aStreamThatMayLoseNothingIsRefusedInstead() {
    site.budgetBytes = 100_000;
    restartSite();
    atHq.sql("CREATE STREAM ledger WITH (when_full = 'refuse')");
    long stored = 0;
    Outbox last = publish("ledger", 0, 100);
    while (last.failure().isEmpty()) {
      stored += 100;
      last = publish("ledger", stored, stored + 100);
    }
    assertThat(last.failure().get()).contains("disk budget", "'ledger'");
    assertThat(publish("other", 0, 100).failure()).isEmpty();
    assertThat(atHq.query("SELECT n FROM ledger").column("n")).isEqualTo(range(0, stored));
    assertThat(stored).isGreaterThan(9000);
  }

  @Test
  void aLogThatHasLostItsTailNamesTheRange() {
    publish("s", 0, 10);
    MemoryStore before = site.backUp();
    publish("s", 10, 30);
    publish("new", 0, 5);
    site.crash(true);
    site.loseAllSince(before);
    restartSite();
    publish("s", 30, 40);

    Desk.Tap all = atHq.query("SELECT n FROM s WHERE n >= 9 AND n <= 30");
    assertThat(all.column("n")).containsExactly(9L, 30L);
    assertThat(all.notices)
        .singleElement()
        .asString()
        .contains("10 to 29 of 's' at 'site'", "damaged");
    assertThat(atHq.query("SELECT n FROM new").notices)
        .singleElement()
        .asString()
        .contains("0 to 4");
  }

  @Test
  void aRestoredDiskIsNoticedAndNeverMerged() {
    Desk.Tap live = atHq.watch("SELECT n FROM s");
    publish("s", 0, 10);
    MemoryStore backup = site.backUp();
    publish("s", 10, 30);
    timeline.runFor(Duration.ofSeconds(1));
    site.crash(true);
    site.restore(backup);
    site.start();
    publish("s", 30, 60);
    timeline.runFor(Duration.ofSeconds(2));
    assertThat(live.column("n")).isEqualTo(range(0, 60));
    assertThat(live.notices).anyMatch(text -> text.contains("older copy"));
  }

  @Test
  void aCopyFromBeforeAStreamExistedHoldsUpNobody() {
    MemoryStore backup = site.backUp();
    Desk.Tap live = atHq.watch("SELECT n FROM s");
    publish("s", 0, 10);
    timeline.runFor(Duration.ofSeconds(1));
    site.crash(true);
    site.restore(backup);
    restartSite();
    assertThat(live.notices)
        .anyMatch(text -> text.contains("'s' at 'site'") && text.contains("older copy"));

    Desk.Tap later = atHq.watch("SELECT n FROM s");
    Desk.Tap counts = atHq.watch("SELECT count(*) AS n FROM s WINDOW TUMBLING (SIZE 1 MINUTE)");
    publish("s", 10, 20);
    timeline.runFor(Duration.ofMinutes(2));
    assertThat(live.column("n")).isEqualTo(range(0, 20));
    assertThat(later.column("n")).isEqualTo(range(10, 20));
    assertThat(counts.column("n")).containsExactly(10L);
  }

  @Test
  void aStoreThatCannotBeReadForAWhileLosesNothing() {
    publish("s", 0, 10);
    site.disk().setUnavailable(true);
    timeline.after(Duration.ofSeconds(10).toNanos(), () -> site.disk().setUnavailable(false));
    Desk.Tap all = atHq.query("SELECT n FROM s");
    assertThat(all.column("n")).isEqualTo(range(0, 10));
    assertThat(all.notices).isEmpty();
  }

  @Test
  void windowsCloseOnAClockAt1970() {
    site.setClockError(Duration.ofNanos(-Life.START_NANOS));
    Desk.Tap counts = atSite.watch("SELECT count(*) AS n FROM s WINDOW TUMBLING (SIZE 1 MINUTE)");
    publish("s", 0, 10);
    timeline.runFor(Duration.ofMinutes(2));
    assertThat(counts.column("n")).containsExactly(10L);
  }

  @Test
  void aSyncIntervalDelaysAcknowledgementsAndWeakensNone() {
    site.syncInterval = Duration.ofSeconds(5);
    Sensor sensor = network.sensor(site, "s");
    restartSite();
    network.subscribe("hq", FROM_NOW, Question.all("s", Condition.TRUE));
    for (int i = 0; i < 600; i++) {
      sensor.publish(1);
      timeline.runFor(Duration.ofMillis(100));
    }
    assertThat(site.disk().syncs()).isBetween(12, 14);
    assertThat(sensor.acknowledged()).isBetween(480, 599);
    restartSite();
    network.settle();
  }

  @Test
  void aClockAt1970IsReportedAndTakesANeighboursTime() {
    site.crash(true);
    timeline.runFor(Duration.ofHours(1));
    site.setClockError(Duration.ofNanos(-Life.START_NANOS));
    site.start();
    network.converge();
    publish("s", 0, 1);
    assertThat(
            atHq.query("SELECT n FROM s WHERE @time > TIMESTAMP '2030-01-01T01:00:00Z'")
                .column("n"))
        .hasSize(1);
    assertThat(events("clock_warning")).singleElement().asString().contains("1970");
    site.setClockError(Duration.ZERO);
    timeline.runFor(Duration.ofMinutes(2));
    assertThat(events("clock_corrected")).hasSize(1);
  }

  @Test
  void nowLosesNothingOfASiteWhoseClockIsSetWhileItIsOutOfReach() {
    Sensor sensor = network.sensor(site, "s");
    network.cables.get(0).goDark();
    timeline.runFor(Duration.ofMinutes(1));
    network.subscribe("hq", FROM_NOW, Question.all("s", Condition.TRUE));
    sensor.publish(10);
    timeline.runFor(Duration.ofMinutes(1));
    site.setClockError(Duration.ofDays(365));
    network.cables.get(0).heal();
    network.settle();
  }
}
