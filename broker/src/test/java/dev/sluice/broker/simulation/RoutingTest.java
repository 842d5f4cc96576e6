package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.Watcher.Range.FROM_NOW;
import static dev.sluice.broker.simulation.Watcher.Range.START_TO_NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Question.Condition;
import dev.sluice.proto.wire.Status;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Routes, and what a subscriber is told when there is none. */
class RoutingTest {
  private static final Question ALL = Question.all("s", Condition.TRUE);

  @Test
  void readingsTakeTheCheapestRouteAndAnotherWhenThatGoesDark() {
    Simulation network = Simulation.chain(Simulation.ROOMY, "site", "relay", "hq");
    Cable satellite = network.link(network.at("site"), network.at("hq"), 10);
    Sensor sensor = network.sensor(network.at("site"), "s");
    network.subscribe("hq", FROM_NOW, ALL);
    sensor.publish(5000);
    network.settle();
    assertThat(satellite.bytes).isLessThan(2000);

    network.cables.get(0).goDark();
    sensor.publish(5000);
    network.settle();
    assertThat(satellite.bytes).isGreaterThan(20_000);

    network.cables.get(0).heal();
    network.timeline.runFor(Duration.ofMinutes(1));
    long before = satellite.bytes;
    sensor.publish(5000);
    network.settle();
    assertThat(satellite.bytes - before).isLessThan(100);
  }

  @Test
  void aOneTimeQueryNamesASiteThatIsMissingEvenAfterARestart() {
    Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
    network.sensor(network.at("site"), "s").publish(10);
    network.sensor(network.at("hq"), "s").publish(7);
    network.timeline.runFor(Duration.ofSeconds(1));
    network.at("site").crash(true);
    network.at("hq").crash(true);
    network.at("hq").start();

    Watcher query = network.subscribe("hq", START_TO_NOW, ALL);
    network.settle();
    assertThat(query.rows()).isEqualTo(7);
    assertThat(query.isIncomplete()).isTrue();
    assertThat(query.notices).singleElement().asString().startsWith("'site' is out of reach");
    assertThat(network.at("hq").status().getMissingList()).containsExactly("site");
  }

  @Test
  void nowLosesNothingOfASiteThatIsOutOfReachAndWhoseClockIsWrong() {
    Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
    network.at("site").setClockError(Duration.ofDays(400));
    Sensor sensor = network.sensor(network.at("site"), "s");
    sensor.publish(100);
    network.timeline.runFor(Duration.ofSeconds(1));
    network.cables.get(0).goDark();
    network.timeline.runFor(Duration.ofMinutes(1));

    Watcher watcher = network.subscribe("hq", FROM_NOW, ALL);
    sensor.publish(30);
    network.timeline.runFor(Duration.ofHours(1));
    network.cables.get(0).heal();
    network.settle();
    assertThat(watcher.rows()).isEqualTo(30);
    assertThat(watcher.notices).hasSize(2).last().isEqualTo("'site' is back in reach");
  }

  @Test
  void aSecondLiveBrokerOfTheSameNameIsRefused() {
    Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
    Machine namesake = network.machine("site");
    network.link(namesake, network.at("hq"), 1);
    network.timeline.runFor(Duration.ofMinutes(1));
    assertThat(namesake.status().getBrokersList()).hasSize(1);
    assertThat(network.at("hq").status().getBrokersList())
        .extracting(Status.Broker::getName)
        .containsExactly("hq", "hub", "site");
  }

  @Test
  void aBrokerWhoseClockWentBackIsStillHeard() {
    Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
    Sensor sensor = network.sensor(network.at("site"), "s");
    network.subscribe("hq", FROM_NOW, ALL);
    sensor.publish(10);
    network.settle();
    network.at("site").crash(true);
    network.at("site").setClockError(Duration.ofNanos(-Life.START_NANOS));
    network.at("site").start();
    sensor.publish(10);
    network.settle();
    assertThat(network.watchers.get(0).rows()).isEqualTo(20);
  }
}
