package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Desk.Tap;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Forgetting a broker, cancelling a subscription, and peers that have never been reached. */
class ForgetAndCancelTest {
  private static final String ALL = "SELECT n FROM s";

  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
  private final Desk site = new Desk(network, "site");
  private final Desk hub = new Desk(network, "hub");
  private final Desk hq = new Desk(network, "hq");

  private static Request.Builder forget(String name) {
    return Request.newBuilder().setForget(name);
  }

  private void restart(String... names) {
    for (String name : names) {
      network.at(name).crash(true);
      network.at(name).start();
    }
    network.timeline.runFor(Duration.ofSeconds(10));
  }

  @Test
  void aForgottenSiteIsMissedNowhereUntilItHasComeBack() {
    site.publish("s", Reading.of("n", 1));
    Tap live = hq.watch(ALL);
    network.timeline.runFor(Duration.ofSeconds(1));
    network.at("site").crash(true);
    assertThat(hq.query(ALL).incomplete).isTrue();

    network.cables.get(1).goDark();
    hub.run(forget("site"));
    network.cables.get(1).heal();
    restart("hub", "hq", "hub", "hq");
    assertThat(hq.query(ALL).incomplete).isFalse();
    assertThat(network.at("hq").status().getMissingList()).isEmpty();
    assertThat(hq.list("SHOW STREAMS")).containsExactly("_events|hq, hub|");

    network.at("site").start();
    site.publish("s", Reading.of("n", 2));
    network.timeline.runFor(Duration.ofSeconds(10));
    assertThat(hq.query(ALL).column("n")).containsExactly(1L, 2L);
    assertThat(live.column("n")).containsExactly(2L);

    network.at("site").crash(true);
    restart("hub", "hq");
    assertThat(hq.query(ALL).incomplete).isTrue();
    assertThat(hq.query("SELECT event FROM _events WHERE @origin = 'hq'").column("event"))
        .containsSubsequence("broker_forgotten", "broker_returned");
  }

  @Test
  void ofTwoBrokersWithOneNameOnlyTheOneThatIsGoneIsForgotten() {
    site.publish("s", Reading.of("n", 1));
    assertThat(hq.ask(forget("site")).getFailure().getReason()).contains("is in reach");
    assertThat(hq.ask(forget("sight")).getFailure().getBadRequest()).isTrue();
    network.at("site").crash(true);
    network.timeline.runFor(Duration.ofSeconds(1));
    Machine replacement = network.machine("site");
    network.link(replacement, network.at("hub"), 1);
    new Desk(network, replacement).publish("s", Reading.of("n", 2));
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(hq.run(forget("site")).getSummary()).contains("earlier");
    Tap answer = hq.query(ALL);
    assertThat(answer.column("n")).containsExactly(2L);
    assertThat(answer.incomplete).isFalse();
  }

  @Test
  void aSubscriptionThatIsCancelledFromAfarStaysEndedAndItsFlowCloses() {
    hq.publish("s", Reading.of("n", 0));
    Tap doomed = site.watch(ALL);
    Tap spared = hub.watch(ALL);
    String row =
        hq.list("SHOW SUBSCRIPTIONS").stream()
            .filter(r -> r.contains("|site|"))
            .findAny()
            .orElseThrow();
    long id = Long.parseLong(row.substring(0, row.indexOf('|')));

    assertThat(hq.run(Request.newBuilder().setCancel(id)).getSummary()).endsWith("at 'site'");
    network.timeline.runFor(Duration.ofSeconds(1));
    site.client.cable.reset();
    network.timeline.runFor(Duration.ofSeconds(10));
    hq.publish("s", Reading.of("n", 1));
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(doomed.failure.getReason())
        .isEqualTo("an operator at 'hq' cancelled the subscription");
    assertThat(doomed.rows).isEmpty();
    assertThat(spared.rows).hasSize(1);
    Status status = network.at("site").status();
    assertThat(status.getSubscribersList()).isEmpty();
    assertThat(status.getFlowsList()).isEmpty();
    assertThat(hq.ask(Request.newBuilder().setCancel(7)).getFailure().getBadRequest()).isTrue();
    network.cables.get(0).goDark();
    assertThat(hq.ask(Request.newBuilder().setCancel(7)).getFailure().getReason())
        .endsWith("'site' did not answer");
  }

  @Test
  void aPeerThatHasNeverBeenReachedMakesAnAnswerIncomplete() {
    Machine far = network.machine("far");
    new Desk(network, far).publish("s", Reading.of("n", 1));
    Cable cable = network.link(network.machine("new"), far, 1);
    cable.goDark();
    Desk desk = new Desk(network, "new");
    desk.publish("s", Reading.of("n", 1));

    Tap answer = desk.query(ALL);
    assertThat(answer.incomplete).isTrue();
    assertThat(answer.notices)
        .singleElement()
        .asString()
        .contains("far:7400 has never been reached");
    assertThat(network.at("new").status().getMissingList()).containsExactly("far:7400");

    desk.run(forget("far:7400"));
    restart("new");
    assertThat(desk.query(ALL).notices).isEmpty();
  }

  @Test
  void aFirstLinkIsWaitedForAndThenNeverCountsAsUnmet() {
    hq.publish("s", Reading.of("n", 1));
    Cable slow = network.link(network.machine("new"), network.at("hq"), 1);
    slow.latencyNanos = Duration.ofMillis(300).toNanos();
    Desk desk = new Desk(network, "new");
    Tap answer = desk.query(ALL);
    assertThat(answer.rows).hasSize(1);
    assertThat(answer.notices).isEmpty();

    slow.goDark();
    restart("new");
    assertThat(desk.query("SELECT * FROM other").incomplete).isFalse();
  }

  @Test
  void anAddressThatMayBeAKnownBrokersOrItsOwnRaisesNoAlarm() {
    hq.publish("s", Reading.of("n", 1));
    network.link(network.at("hq"), network.at("hub"), 1).goDark();
    Tap answer = hq.query(ALL);
    assertThat(answer.incomplete).isFalse();
    assertThat(answer.notices).hasSize(1);

    Machine lone = network.machine("lone");
    network.link(lone, lone, 1);
    Desk desk = new Desk(network, lone);
    desk.publish("s", Reading.of("n", 1));
    assertThat(desk.query(ALL).notices).isEmpty();
  }
}
