package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Watcher.Range.FROM_NOW;
import static dev.sluice.broker.simulation.Watcher.Range.FROM_START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Allowance;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.simulation.Question.Condition;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A link that is slow, capped or dear. The network is site, hub, hq, and the first link is it. */
class SlowLinkTest {
  private static final Question ARCHIVE = Question.all("s", Condition.TRUE);
  private static final Question ALARM = Question.all("s", Condition.above("b", 99.7));
  private static final long BYTES_PER_SECOND = 8_000;

  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private final Timeline timeline = network.timeline;
  private final Machine site = network.machine("site");
  private final Machine hub = network.machine("hub");
  private final Machine hq = network.machine("hq");
  private final Sensor sensor = network.sensor(site, "s");
  private Cable dear;

  private void link(boolean siteDials, long bytesPerSecond, Allowance allowance) {
    Machine dialled = siteDials ? hub : site;
    Peer peer = new Peer(dialled.name, 7400, 1, bytesPerSecond, allowance);
    dear = network.link(siteDials ? site : hub, dialled, peer);
    network.link(hub, hq, 1);
    network.converge();
  }

  private void slowLink() {
    link(true, 0, null);
    dear.latencyNanos = Duration.ofMillis(150).toNanos();
    dear.nanosPerByte = 1_000_000_000 / BYTES_PER_SECOND;
  }

  private void store(int count) {
    sensor.publish(count);
    timeline.runUntil(() -> sensor.acknowledged() == sensor.published.size(), Duration.ofHours(1));
  }

  /** Returns how long it is until a subscriber has all that it wants. */
  private Duration timeToCatchUp(Watcher watcher) {
    long start = timeline.nanos();
    while (watcher.lacks() != null && timeline.nanos() - start < Duration.ofHours(1).toNanos()) {
      timeline.runFor(Duration.ofMillis(100));
    }
    return Duration.ofNanos(timeline.nanos() - start);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAlarmDoesNotWaitBehindAnArchive(boolean oneConnection) {
    slowLink();
    store(1);
    Watcher archive = network.subscribe("hq", FROM_NOW, ARCHIVE);
    Client client = oneConnection ? archive.client() : network.client(hq);
    Watcher alarm = network.watch(client, FROM_NOW, false, List.of(ALARM));
    network.settle();
    dear.goDark();
    timeline.runFor(Duration.ofMinutes(1));
    store(100_000);
    dear.heal();
    network.converge();

    assertThat(timeToCatchUp(alarm)).isLessThan(Duration.ofSeconds(10));
    assertThat(timeToCatchUp(archive)).isBetween(Duration.ofSeconds(50), Duration.ofSeconds(120));
    timeline.runFor(Duration.ofSeconds(10));
    store(10);
    network.settle();
    assertThat(site.status().getFlowsList()).as("they share a flow again").hasSize(1);
  }

  @Test
  void aReplayLeavesRoomForFreshReadingsAndForControl() {
    slowLink();
    store(100_000);
    network.subscribe("hq", FROM_START, ARCHIVE);
    timeline.runFor(Duration.ofSeconds(15));

    long asked = timeline.nanos();
    Watcher fresh = network.subscribe("hq", FROM_NOW, ARCHIVE);
    assertThat(Duration.ofNanos(timeline.nanos() - asked)).isLessThan(Duration.ofSeconds(3));
    store(5);
    assertThat(timeToCatchUp(fresh)).isLessThan(Duration.ofSeconds(2));
    assertThat(hq.status().getSubscribers(0).getLagReadings()).isGreaterThan(50_000);
    assertThat(hq.status().getSubscribers(1).getLagReadings()).isZero();
    network.settle();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRateCapsTheLinkWhicheverEndSends(boolean siteDials) {
    link(siteDials, BYTES_PER_SECOND, null);
    store(80_000);
    network.subscribe("hq", FROM_START, ARCHIVE);
    for (int i = 0; i < 4; i++) {
      long before = dear.bytes;
      timeline.runFor(Duration.ofSeconds(10));
      assertThat((dear.bytes - before) / 10.0 / BYTES_PER_SECOND).isBetween(0.85, 1.05);
    }
    network.settle();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nearItsBudgetReplayPausesByNameAndLiveFlowsGoOn(boolean siteDials) {
    link(siteDials, 0, new Allowance(200_000, Allowance.Period.DAY));
    store(24_000);
    Watcher live = network.subscribe("hq", FROM_NOW, ARCHIVE);
    Watcher replay = network.subscribe("hq", FROM_START, ARCHIVE);
    timeline.runFor(Duration.ofMinutes(1));
    assertThat(dear.bytes).isBetween(160_000L, 170_000L);
    assertThat(replay.notices).singleElement().asString().contains("'site' to 'hub'", "budget");
    store(100);
    assertThat(timeToCatchUp(live)).isLessThan(Duration.ofSeconds(1));

    for (Machine machine : List.of(site, hub)) {
      machine.crash(true);
      machine.start();
    }
    timeline.runFor(Duration.ofMinutes(1));
    assertThat(dear.bytes).as("a restart gives no new budget").isLessThan(180_000L);
    assertThat(replay.lacks()).isNotNull();

    network.machines.forEach(machine -> machine.setClockError(Duration.ofDays(1)));
    network.settle();
  }

  @Test
  void aSpentBudgetClosesTheLinkAndLosesNothing() {
    link(true, 0, new Allowance(100_000, Allowance.Period.MONTH));
    store(1);
    Watcher live = network.subscribe("hq", FROM_NOW, ARCHIVE);
    for (int i = 0; i < 140; i++) {
      store(100);
    }
    timeline.runFor(Duration.ofMinutes(10));
    assertThat(dear.bytes).isBetween(100_000L, 104_000L);
    assertThat(live.notices).anyMatch(text -> text.contains("'site' is out of reach"));

    site.setClockError(Duration.ofDays(-365 * 60));
    timeline.runFor(Duration.ofMinutes(10));
    site.setClockError(Duration.ZERO);
    timeline.runFor(Duration.ofMinutes(10));
    assertThat(dear.bytes).as("a clock at 1970 gives no new budget").isLessThan(104_000L);

    site.setClockError(Duration.ofDays(31));
    network.settle();
  }

  @Test
  void aFilterThatAnOriginCannotReadNamesItAndStaysExact() {
    link(true, 0, null);
    dear.rewrite =
        message -> {
          Frame.Builder frame = message.frame().toBuilder();
          if (frame.hasOpenFlow()) {
            frame.getOpenFlowBuilder().getCoverBuilder().setAdded(0, "from_the_future(b)");
          }
          return new Message(frame.build(), message.batches());
        };
    store(5000);
    Watcher alarm = network.subscribe("hq", FROM_START, ALARM);
    network.settle();
    assertThat(alarm.notices).singleElement().asString().contains("'site' runs a version");
  }
}
