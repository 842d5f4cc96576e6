package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Watcher.Range.FROM_START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Allowance;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.simulation.Question.Condition;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Subscribe;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A reader that has ended leaves nothing behind, though nothing more should ever happen. */
class LeaversTest {
  private static final Question ALL = Question.all("s", Condition.TRUE);

  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private final Machine site = network.machine("site");
  private final Sensor sensor = network.sensor(site, "s");

  @Test
  void aClientWithNoCreditKeepsNoQueryThatItHasCancelled() throws ClassNotFoundException {
    store(100_000);
    Client client = network.client(site);
    client.stall(Duration.ofHours(1).toNanos());
    network.watch(client, FROM_START, false, List.of(ALL));
    pass();
    assertThat(site.counter("credit_waits")).isPositive();

    for (int i = 0; i < 5; i++) {
      Subscriber brief =
          client.session.subscribe(
              Subscribe.newBuilder()
                  .addQueries("SELECT n FROM s")
                  .addQueries("SELECT n FROM s DEDUP BY n WITHIN 1 MINUTE")
                  .setFrom(Bound.newBuilder().setKind(Bound.Kind.START))
                  .build());
      pass();
      assertThat(site.counter("queries")).isEqualTo(3);
      client.session.cancel(brief);
    }
    pass();

    Census census = new Census(site);
    assertThat(List.of(census.count("client.Lane"), census.count("client.Hosted")))
        .containsExactly(1L, 0L);
  }

  @Test
  void aLinkNearItsBudgetKeepsNoReplayThatHasBeenGivenUp() throws ClassNotFoundException {
    Machine hq = network.machine("hq");
    Allowance allowance = new Allowance(200_000, Allowance.Period.MONTH);
    network.link(site, hq, new Peer(hq.name, 7400, 1, 0, allowance));
    network.converge();
    store(24_000);
    Watcher replay = network.subscribe("hq", FROM_START, ALL);
    pass();
    assertThat(site.counter("replays_paused")).isOne();
    assertThat(new Census(site).count("sharing.Flow")).isOne();

    network.leave(replay);
    pass();

    assertThat(new Census(site).count("sharing.Flow")).isZero();
  }

  @Test
  void aStreamsIndexGoesWithItsLastSubscription() throws ClassNotFoundException {
    store(100);
    Watcher watcher =
        network.subscribe("site", FROM_START, ALL, Question.all("s", Condition.above("b", 80)));
    network.settle();
    assertThat(new Census(site).count("client.StreamQueries")).isOne();

    network.leave(watcher);
    pass();

    assertThat(new Census(site).count("client.StreamQueries")).isZero();
  }

  private void store(int readings) {
    sensor.publish(readings);
    network.settle();
  }

  private void pass() {
    network.timeline.runFor(Duration.ofSeconds(10));
  }
}
