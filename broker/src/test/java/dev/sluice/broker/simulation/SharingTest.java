package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Watcher.Range.FROM_NOW;
import static dev.sluice.broker.simulation.Watcher.Range.FROM_START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.simulation.Question.Condition;
import dev.sluice.predicate.cover.Budget;
import dev.sluice.proto.wire.Status;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Only what is wanted travels, and it travels once. The network is site, hub, hq. */
class SharingTest {
  private static final Question HOT = Question.all("s", Condition.above("b", 80));

  private Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
  private Sensor sensor = network.sensor(network.at("site"), "s");

  private void publish(int count) {
    sensor.publish(count);
    network.settle();
  }

  /** A stream's first subscription asks the origins for their fields, once it is in force. */
  private void letItsNamesBeChecked() {
    network.timeline.runFor(Duration.ofSeconds(1));
  }

  private List<Status.Flow> flowsFromSite() {
    return network.at("site").status().getFlowsList();
  }

  private long wanted(Question question, int from) {
    return sensor.published.stream().skip(from).filter(question::wants).count();
  }

  @Test
  void nothingCrossesUnasked() {
    publish(1);
    network.timeline.runFor(Duration.ofSeconds(1));
    assertThat(network.bytesDuring(() -> publish(5000))).isZero();
  }

  @Test
  void anImpliedSubscriptionCostsNothingUpstream() {
    publish(1);
    network.subscribe("hq", FROM_NOW, HOT);
    letItsNamesBeChecked();
    Question hotter = new Question("s", List.of("a"), Condition.above("b", 90));
    assertThat(network.bytesDuring(() -> network.subscribe("hq", FROM_NOW, hotter))).isZero();
    publish(2000);
    assertThat(flowsFromSite())
        .singleElement()
        .returns(wanted(HOT, 1), Status.Flow::getReadingsSent);
  }

  @Test
  void aSubscriptionThatTwoFlowsTogetherCoverCostsNothing() {
    publish(1);
    network.subscribe("hq", FROM_NOW, between(10, 30), between(25, 50));
    letItsNamesBeChecked();
    assertThat(network.bytesDuring(() -> network.subscribe("hq", FROM_NOW, between(20, 40))))
        .isZero();
  }

  @Test
  void aFlowWidensByTheChangeAlone() {
    publish(1);
    Question[] many = IntStream.range(0, 200).mapToObj(i -> sliver(i)).toArray(Question[]::new);
    long first = network.bytesDuring(() -> network.subscribe("hq", FROM_NOW, many));
    long next = network.bytesDuring(() -> network.subscribe("hq", FROM_NOW, sliver(200)));
    assertThat(next).isPositive().isLessThan(first / 20);
    publish(2000);
  }

  @Test
  void overlappingSubscribersAtTwoBrokersShareTheSitesLink() {
    network.link(network.machine("lab"), network.at("hub"), 1);
    publish(1);
    network.converge();
    network.subscribe("hq", FROM_NOW, between(10, 40));
    network.subscribe("lab", FROM_NOW, between(30, 60));
    publish(3000);
    assertThat(flowsFromSite())
        .singleElement()
        .returns(wanted(between(10, 60), 1), Status.Flow::getReadingsSent);
  }

  @Test
  void predicatesAndFieldsNarrowAtEveryHopTwoSecondsAfterASubscriberLeaves() {
    publish(1);
    Watcher wide = network.subscribe("hq", FROM_NOW, HOT);
    network.subscribe("hq", FROM_NOW, new Question("s", List.of(), Condition.above("b", 95)));
    network.leave(wide);
    network.timeline.runFor(Duration.ofMillis(1900));
    assertThat(flowsFromSite().get(0).getFields()).isEqualTo("*");
    network.timeline.runFor(Duration.ofMillis(600));
    assertThat(flowsFromSite())
        .singleElement()
        .returns("b, n, site", Status.Flow::getFields)
        .returns("b > 95", Status.Flow::getCover);
  }

  @Test
  void aSubscriberThatReconnectsInTimeCostsNothingUpstream() {
    publish(1);
    Watcher watcher = network.subscribe("hq", FROM_NOW, HOT);
    network.leave(watcher);
    publish(500);
    network.timeline.runFor(Duration.ofMillis(700));
    Watcher again = network.watch(network.client(network.at("hq")), FROM_NOW, false, List.of(HOT));
    assertThat(network.bytesDuring(() -> network.timeline.runFor(Duration.ofSeconds(3)))).isZero();
    assertThat(again.isInForce()).isTrue();
  }

  @Test
  void afterAnOutageTheSharedFlowResumesAsOne() {
    network.link(network.machine("lab"), network.at("hub"), 1);
    publish(1);
    network.converge();
    for (int i = 0; i < 5; i++) {
      network.subscribe(i % 2 == 0 ? "hq" : "lab", FROM_NOW, HOT);
    }
    Cable uplink = network.cables.get(0);
    uplink.goDark();
    network.timeline.runFor(Duration.ofMinutes(1));
    sensor.publish(50_000);
    network.timeline.runFor(Duration.ofMinutes(1));
    uplink.heal();
    network.settle();
    assertThat(flowsFromSite())
        .singleElement()
        .returns(wanted(HOT, 1), Status.Flow::getReadingsSent);
  }

  @Test
  void aReplayJoinsTheLiveFlowOnceItHasCaughtUp() {
    publish(60_000);
    network.subscribe("hq", FROM_NOW, HOT);
    network.subscribe("hq", FROM_START, between(10, 20));
    network.settle();
    network.timeline.runFor(Duration.ofSeconds(1));
    assertThat(flowsFromSite()).singleElement().returns(2, Status.Flow::getBoxes);
    publish(1000);
  }

  @Test
  void aStalledSubscriberSlowsNobodyAndLosesNothing() {
    use(
        new Limits(
            1 << 16,
            1 << 18,
            1 << 15,
            1 << 20,
            1 << 24,
            1 << 20,
            256,
            100,
            1 << 24,
            10,
            100,
            100,
            Budget.DEFAULT));
    publish(1);
    Watcher stalled = network.subscribe("hq", FROM_NOW, HOT);
    Watcher lively = network.subscribe("hq", FROM_NOW, HOT);
    stalled.client().stall(Duration.ofMinutes(5).toNanos());
    for (int i = 0; i < 100; i++) {
      sensor.publish(200);
      network.timeline.runFor(Duration.ofMillis(200));
    }
    assertThat(lively.lacks()).isNull();
    assertThat(stalled.rows()).isZero();
    assertThat(network.at("hq").counter("credit_waits")).isPositive();
    assertThat(network.at("hq").counter("cache_evictions")).isPositive();
    assertThat(network.at("hq").counter("readers_left_behind")).isOne();
    network.settle();
  }

  @Test
  void pastItsBudgetACoverRelaxesAndShowsItsSurplus() {
    use(
        new Limits(
            1 << 22,
            1 << 22,
            1 << 20,
            1 << 20,
            1 << 24,
            1 << 20,
            4096,
            100,
            1 << 24,
            10,
            100,
            100,
            Budget.DEFAULT.withBoxes(4)));
    publish(1);
    network.subscribe(
        "hq",
        FROM_NOW,
        IntStream.range(0, 12).mapToObj(i -> between(8 * i, 8 * i + 1)).toArray(Question[]::new));
    for (int i = 0; i < 10; i++) {
      publish(1000);
    }
    Status hq = network.at("hq").status();
    assertThat(hq.getFlows(0).getBoxes()).isLessThanOrEqualTo(4);
    assertThat(hq.getFlows(0).getSurplusReadings())
        .isEqualTo(hq.getFlows(0).getReadingsSent() - network.watchers.get(0).rows());
  }

  @Test
  void anIdleLinkCostsUnderTenKilobytesAnHour() {
    publish(1);
    network.subscribe("hq", FROM_NOW, Question.all("s", Condition.above("b", 1000)));
    long bytes =
        network.bytesDuring(
            () -> {
              for (int minute = 0; minute < 60; minute++) {
                sensor.publish(100);
                network.timeline.runFor(Duration.ofMinutes(1));
              }
            });
    assertThat(bytes / network.cables.size()).isBetween(1L, 5_000L);
  }

  private void use(Limits limits) {
    network = Simulation.chain(limits, "site", "hub", "hq");
    sensor = network.sensor(network.at("site"), "s");
  }

  private static Question between(int low, int high) {
    String sql = "b BETWEEN %d AND %d".formatted(low, high);
    return Question.all("s", Condition.number(sql, "b", b -> b >= low && b <= high));
  }

  /** A small box that touches no other. */
  private static Question sliver(int i) {
    Condition a = Condition.number("a = " + i, "a", value -> value == i);
    return Question.all("s", a.and(Condition.above("b", i / 4.0)));
  }
}
