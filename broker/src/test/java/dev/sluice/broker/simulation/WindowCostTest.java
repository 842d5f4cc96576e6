package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Simulation.ROOMY;
import static dev.sluice.broker.simulation.Watcher.Range.FROM_NOW;
import static dev.sluice.broker.simulation.Watcher.Range.START_TO_NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Limits;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What windows cost on a site's link, and in memory. The site dials a hub, which hq dials too. */
class WindowCostTest {
  private static final int DEVICES = 40;

  private Simulation network = Simulation.chain(ROOMY, "site", "hub", "hq");
  private Sensor sensor = network.sensor(network.at("site"), "s");

  private static String means(String size) {
    return "SELECT k, avg(v) AS mean, count(*) AS n FROM s WINDOW TUMBLING (SIZE %s) GROUP BY k"
        .formatted(size);
  }

  private WindowWatcher watch(String broker, String sql) {
    return WindowWatcher.at(network, broker, FROM_NOW, sql);
  }

  private void read(Object key, long lagSeconds) {
    Instant now = Instant.ofEpochSecond(-lagSeconds, Life.START_NANOS + network.timeline.nanos());
    double value = network.timeline.random.nextInt(10_000) / 100.0;
    sensor.publish(Reading.of("k", key, "v", value).at(now));
  }

  /** Has each device report every 20 seconds, and returns the bytes that left the site. */
  private long report(Duration time, Runnable also) {
    long before = network.cables.get(0).bytes;
    for (long second = 0; second < time.toSeconds(); second += 20) {
      for (int device = 0; device < DEVICES; device++) {
        read("d" + device, 0);
      }
      also.run();
      network.timeline.runFor(Duration.ofSeconds(20));
    }
    return network.cables.get(0).bytes - before;
  }

  private long report(Duration time) {
    return report(time, () -> {});
  }

  private Status.Flow onlyFlowFrom(String broker) {
    var flows =
        network.at(broker).status().getFlowsList().stream()
            .filter(flow -> flow.getFrom().equals(broker))
            .toList();
    assertThat(flows).hasSize(1);
    return flows.get(0);
  }

  @Test
  void anHourlyMeanRidesOnAFiveMinuteOneAtNoCostUpstream() {
    watch("hub", means("5 MINUTES"));
    report(Duration.ofMinutes(7));
    long alone = report(Duration.ofHours(1));
    WindowWatcher hourly = watch("hq", means("1 HOUR"));
    watch("hub", means("1 HOUR"));
    report(Duration.ofMinutes(5));
    long sentBefore = onlyFlowFrom("site").getReadingsSent();
    long shared = report(Duration.ofHours(1));
    assertThat(shared).isLessThan(alone * 105 / 100);
    assertThat(onlyFlowFrom("site").getReadingsSent() - sentBefore).isEqualTo(12 * DEVICES);
    assertThat(onlyFlowFrom("hub").getReadingsSent()).isEqualTo(DEVICES);
    assertThat(hourly.column("n")).hasSize(DEVICES).containsOnly(53 * 3L);
  }

  @Test
  void panesWidenForANewQueryAndNarrowWhenItLeaves() {
    watch("hq", means("3 MINUTES"));
    report(Duration.ofMinutes(1));
    String peaks = "SELECT k, max(v) AS top FROM s WINDOW TUMBLING (SIZE 2 MINUTES) GROUP BY k";
    Desk desk = new Desk(network, "hub");
    assertThat(firstHop(desk, peaks).getAction()).isEqualTo(Plan.Hop.Action.WIDEN);
    assertThat(firstHop(desk, means("1 DAY")).getAction()).isEqualTo(Plan.Hop.Action.SHARE);
    assertThat(firstHop(desk, means("61 SECONDS")).getAction()).isEqualTo(Plan.Hop.Action.OPEN);
    WindowWatcher second = watch("hub", peaks);
    report(Duration.ofMinutes(5));
    assertThat(onlyFlowFrom("site").getFields()).contains("max(v)", "panes of 1 minute by k");
    second.cancel();
    report(Duration.ofMinutes(5));
    assertThat(onlyFlowFrom("site").getFields())
        .isEqualTo("sum(v), count(*) in panes of 3 minutes by k");
  }

  private static Plan.Hop firstHop(Desk desk, String sql) {
    return desk.ask(Request.newBuilder().setExplain(sql)).getPlan().getOrigins(0).getHops(0);
  }

  @Test
  void aQuietStreamLeavesItsLinkIdle() {
    watch("hq", means("1 SECOND"));
    report(Duration.ofMinutes(1));
    long before = network.cables.get(0).bytes;
    network.timeline.runFor(Duration.ofHours(1));
    assertThat(network.cables.get(0).bytes - before).isLessThan(10_000);
  }

  @Test
  void aSensorThatLagsDoesNotUndoTheSaving() {
    watch("hq", means("1 HOUR"));
    for (int device = 0; device < 3000; device++) {
      read("d" + device, 0);
    }
    for (int second = 0; second < 200; second++) {
      for (int device = 0; device < 300; device++) {
        read("d" + device, 0);
      }
      read("lagging", 7200);
      network.timeline.runFor(Duration.ofSeconds(1));
    }
    assertThat(onlyFlowFrom("site").getReadingsSent()).isLessThan(5000);
  }

  @Test
  void resumingFetchesTheOpenWindowsAndNotTheArchive() {
    WindowWatcher watcher = watch("hq", means("1 MINUTE"));
    long archive = report(Duration.ofHours(3));
    watcher.cancel();
    long before = network.cables.get(0).bytes;
    read("d0", 1800);
    watcher.subscribeAt(network.client(network.at("hub")));
    network.timeline.runFor(Duration.ofSeconds(10));
    assertThat(network.cables.get(0).bytes - before).isLessThan(archive / 10);
    assertThat(watcher.answer()).hasSize(180 * DEVICES);
    assertThat(watcher.column("n")).containsOnlyOnce(4L).containsOnly(3L, 4L);
  }

  @Test
  void groupsPastMemoryGoToDiskAndNoneIsDropped() {
    Limits limits = Limits.forHeap(4 << 20);
    network = Simulation.chain(limits, "site", "hub", "hq");
    sensor = network.sensor(network.at("site"), "s");
    int groups = 60_000;
    WindowWatcher live = watch("hq", means("1 HOUR"));
    for (long i = 0; i < 2L * groups; i++) {
      read(i * 7919 % groups, 0);
      if (i % 1000 == 0) {
        network.timeline.runFor(Duration.ofSeconds(1));
        assertThat(network.at("site").counter("window_state_bytes"))
            .isLessThan(2 * limits.stateBytes());
      }
    }
    network.timeline.runFor(Duration.ofMinutes(70));
    WindowWatcher once = WindowWatcher.at(network, "hub", START_TO_NOW, means("1 HOUR"));
    once.await(() -> once.ended);
    assertThat(once.column("n")).hasSize(groups).containsOnly(2L);
    Map<?, ?> answer = once.answer();
    assertThat(answer.equals(live.answer())).as("the live answer is the same").isTrue();
    network.machines.forEach(each -> assertThat(each.counter("window_spills")).isPositive());
  }

  @Test
  void closedWindowsPastTheirDiskAreDroppedAndFetchedAgainForALateReading() {
    network = Simulation.chain(Limits.forHeap(1 << 20), "site", "hq");
    sensor = network.sensor(network.at("site"), "s");
    WindowWatcher watcher = watch("hq", means("1 MINUTE"));
    read("first", 0);
    int minutes = 0;
    for (; minutes < 100 && network.at("hq").counter("window_history_drops") == 0; minutes++) {
      for (int i = 0; i < 100; i++) {
        read(i + "x".repeat(2000), 0);
      }
      network.timeline.runFor(Duration.ofMinutes(1));
    }
    assertThat(minutes).isLessThan(100);
    read("first", 60L * minutes);
    network.timeline.runFor(Duration.ofMinutes(1));
    assertThat(watcher.rows.stream().filter(row -> row.get("k").equals("first")))
        .map(row -> row.get("n"))
        .containsExactly(1L, 2L);
  }
}
