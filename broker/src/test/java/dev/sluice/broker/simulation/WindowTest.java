package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Simulation.ROOMY;
import static dev.sluice.broker.simulation.Watcher.Range.FROM_NOW;
import static dev.sluice.broker.simulation.Watcher.Range.FROM_START;
import static dev.sluice.broker.simulation.Watcher.Range.START_TO_NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.MemoryStore;
import dev.sluice.proto.wire.Request;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When a window's rows are sent, and what they say of themselves. Two sites dial hq. */
class WindowTest {
  private static final String MINUTES =
      "SELECT k, count(*) AS n FROM s WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY k";

  private final Simulation network = Simulation.chain(ROOMY, "north", "hq", "south");
  private final Sensor north = network.sensor(network.at("north"), "s");
  private final Sensor south = network.sensor(network.at("south"), "s");
  private final Cable northLink = network.cables.get(0);

  private static void read(Sensor sensor, Object key, long second) {
    sensor.publish(Reading.of("k", key).at(Instant.ofEpochSecond(second, Life.START_NANOS)));
  }

  private void runTo(double second) {
    network.timeline.runFor(Duration.ofNanos((long) (second * 1e9) - network.timeline.nanos()));
  }

  private WindowWatcher watch(String sql) {
    return WindowWatcher.at(network, "hq", FROM_NOW, sql);
  }

  private Client hq() {
    return network.client(network.at("hq"));
  }

  @Test
  void aWindowClosesAfterItsGraceThoughEverySensorIsSilent() {
    read(south, "before", 0);
    network.settle();
    WindowWatcher prompt = watch(MINUTES);
    WindowWatcher patient = watch(MINUTES.replace("MINUTE", "MINUTE, GRACE 20 SECONDS"));
    read(north, "a", 5);
    runTo(61);
    read(north, "a", 59);
    runTo(61.99);
    assertThat(prompt.rows).isEmpty();
    runTo(63);
    Instant start = Instant.ofEpochSecond(0, Life.START_NANOS);
    assertThat(prompt.rows)
        .containsExactly(
            Map.of(
                "k",
                "a",
                "n",
                2L,
                "@window_start",
                start,
                "@window_end",
                start.plusSeconds(60),
                "@revision",
                0L));
    read(south, "a", 58);
    runTo(79.99);
    assertThat(patient.rows).isEmpty();
    runTo(81);
    assertThat(patient.column("n")).containsExactly(3L);
  }

  @Test
  void aLateReadingCorrectsOnlyItsOwnRowOrRetractsIt() {
    WindowWatcher watcher = watch(MINUTES + " HAVING count(*) <> 2");
    read(north, "a", 1);
    read(north, "b", 1);
    for (int i = 1; i <= 3; i++) {
      runTo(60 + 10 * i);
      read(south, i < 3 ? "a" : "c", 2);
    }
    runTo(100);
    assertThat(watcher.column("k")).containsExactly("a", "b", "a", "a", "c");
    assertThat(watcher.column("n")).containsExactly(1L, 1L, 2L, 3L, 1L);
    assertThat(watcher.column("@revision")).containsExactly(0L, 0L, 1L, 2L, 0L);
    assertThat(watcher.column("@retracted")).containsExactly(null, null, true, null, null);
  }

  @Test
  void aSiteOutOfReachIsNamedUntilItIsBack() {
    WindowWatcher watcher = watch(MINUTES);
    read(north, "a", 1);
    read(south, "a", 1);
    read(south, "b", 1);
    runTo(50);
    northLink.goDark();
    runTo(68);
    assertThat(watcher.column("@missing")).containsExactly(List.of("north"), List.of("north"));
    runTo(200);
    northLink.heal();
    runTo(260);
    assertThat(watcher.rows).hasSize(4);
    assertThat(watcher.answer().values()).containsOnly(Map.of("n", 2L), Map.of("n", 1L));
  }

  @Test
  void aForgottenSiteIsNoLongerNamed() {
    WindowWatcher watcher = watch(MINUTES);
    read(north, "a", 1);
    read(south, "a", 1);
    runTo(10);
    network.at("north").crash(true);
    runTo(70);
    new Desk(network, "hq").run(Request.newBuilder().setForget("north"));
    runTo(80);
    assertThat(watcher.column("@missing")).containsExactly(List.of("north"), null);
  }

  @Test
  void anOriginWhoseClockLagsIsWaitedForBrieflyAndStillCounted() {
    network.at("north").setClockError(Duration.ofHours(-1));
    WindowWatcher watcher = watch(MINUTES);
    read(north, "a", 1);
    read(south, "a", 1);
    runTo(68);
    assertThat(watcher.answer().values())
        .containsExactly(Map.of("n", 2L, "@missing", List.of("north")));
    network.at("north").setClockError(Duration.ZERO);
    runTo(80);
    assertThat(watcher.answer().values()).containsExactly(Map.of("n", 2L));
  }

  @Test
  void aDeviceYearsAheadClosesNobodysWindow() {
    WindowWatcher watcher = watch(MINUTES);
    read(north, "a", 1);
    read(north, "wrong", Duration.ofDays(3650).toSeconds());
    runTo(30);
    read(north, "a", 30);
    runTo(600);
    assertThat(watcher.column("n")).containsExactly(2L);
    assertThat(watcher.column("@revision")).containsExactly(0L);
  }

  @Test
  void aSubscriberThatMovesInMidRoundGetsEachRowOnce() {
    WindowWatcher watcher = watch(MINUTES);
    for (long key = 0; key < 500; key++) {
      read(key % 3 == 0 ? north : south, key, 1);
    }
    watcher.stopAfter(123);
    runTo(70);
    assertThat(watcher.rows).hasSize(123);
    read(north, 499.0, 1);
    watcher.subscribeAt(network.client(network.at("south")));
    runTo(80);
    assertThat(watcher.column("@revision").subList(0, 500)).containsOnly(0L);
    assertThat(watcher.column("k").subList(500, watcher.rows.size())).containsExactly(499L);
    assertThat(watcher.rows.get(500)).containsEntry("n", 2L);
  }

  @Test
  void aOneTimeQueryResumedFromItsCursorSendsOnlyWhatChanged() {
    read(north, "a", 1);
    read(north, "b", 1);
    network.settle();
    WindowWatcher watcher = WindowWatcher.at(network, "hq", START_TO_NOW, MINUTES);
    watcher.await(() -> watcher.ended);
    read(south, "b", 2);
    network.settle();
    watcher.subscribeAt(hq()).await(() -> watcher.ended);
    assertThat(watcher.column("k")).containsExactly("a", "b", "b");
    read(south, "a", 3);
    watcher.subscribeAt(hq(), watcher.cancel(), false);
    runTo(70);
    assertThat(watcher.answer().values()).containsExactly(Map.of("n", 2L), Map.of("n", 2L));
  }

  @Test
  void aOneTimeQueryNamesTheSiteThatItLacks() {
    read(north, "a", 1);
    read(south, "a", 1);
    runTo(10);
    network.at("north").crash(true);
    WindowWatcher watcher = WindowWatcher.at(network, "hq", START_TO_NOW, MINUTES);
    watcher.await(() -> watcher.ended);
    assertThat(watcher.incomplete).isTrue();
    assertThat(watcher.answer().values())
        .containsExactly(Map.of("n", 1L, "@missing", List.of("north")));
  }

  @Test
  void anEditedQueryGoesOnFromTheOpenWindows() {
    WindowWatcher watcher = watch(MINUTES);
    read(north, "a", 1);
    read(north, "a", 61);
    read(north, "b", 61);
    runTo(70);
    watcher.sql = MINUTES.replace("GROUP", "WHERE k = 'b' GROUP");
    watcher.subscribeAt(hq());
    runTo(130);
    assertThat(watcher.column("k")).containsExactly("a", "b");
  }

  @Test
  void aRestoredDiskStillGivesRisingRevisions() {
    WindowWatcher watcher = watch(MINUTES);
    read(north, "a", 1);
    runTo(10);
    MemoryStore backup = network.at("north").backUp();
    read(north, "b", 1);
    read(north, "b", 1);
    runTo(70);
    north.distrustDisk();
    network.at("north").crash(true);
    network.at("north").restore(backup);
    network.at("north").start();
    read(network.sensor(network.at("north"), "s"), "b", 2);
    runTo(100);
    assertThat(watcher.incomplete).isTrue();
    assertThat(watcher.answer().values()).containsExactly(Map.of("n", 1L), Map.of("n", 1L));
  }

  @Test
  void aWindowThatHasPartlyExpiredIsMarked() {
    new Desk(network, "hq").sql("CREATE STREAM s WITH (retention = '10 minutes')");
    WindowWatcher watcher = WindowWatcher.at(network, "hq", FROM_START, MINUTES);
    read(north, "a", 1);
    runTo(70);
    watcher.cancel();
    runTo(3600);
    read(north, "a", 2);
    read(north, "a", 3601);
    watcher.subscribeAt(hq());
    runTo(3700);
    assertThat(watcher.incomplete).isTrue();
    assertThat(watcher.column("@expired")).startsWith(null, true).hasSize(3);
  }
}
