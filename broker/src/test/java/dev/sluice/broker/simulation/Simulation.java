package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.TextFormat;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.join.gather.JoinOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A network of brokers, sensors and subscribers, in which one seed decides everything. */
final class Simulation {
  static final Limits ROOMY = Limits.forHeap(1L << 30);

  private static final Duration SETTLING_LIMIT = Duration.ofMinutes(20);

  final Timeline timeline;
  final List<Machine> machines = new ArrayList<>();
  final List<Cable> cables = new ArrayList<>();
  final List<Sensor> sensors = new ArrayList<>();
  final List<Watcher> watchers = new ArrayList<>();

  /** For the machines that are made from now on. */
  JoinOptions joins = JoinOptions.DEFAULT;

  final Authority authority = new Authority();

  private final Limits limits;

  Simulation(long seed, Limits limits) {
    this.timeline = new Timeline(seed);
    this.limits = limits;
  }

  /** Starts brokers in a row, each of which dials the next, and waits until all see each other. */
  static Simulation chain(Limits limits, String... names) {
    Simulation network = new Simulation(1, limits);
    for (String name : names) {
      network.machine(name);
    }
    for (int i = 1; i < names.length; i++) {
      network.link(network.machines.get(i - 1), network.machines.get(i), 1);
    }
    network.converge();
    return network;
  }

  Machine machine(String name) {
    return machine(name, null);
  }

  Machine backbone(String name) {
    return machine(name, authority.issue(name, true));
  }

  Machine edge(String name) {
    return machine(name, authority.issue(name, false));
  }

  Machine machine(String name, Identity.Broker certificate) {
    Machine machine = new Machine(name, timeline, limits);
    machine.authority = authority;
    machine.certificate = certificate;
    machine.joins = joins;
    machines.add(machine);
    machine.start();
    return machine;
  }

  Machine at(String name) {
    return machines.stream().filter(machine -> machine.name.equals(name)).findFirst().orElseThrow();
  }

  Cable link(Machine from, Machine to, int cost) {
    return link(from, to, new Peer(to.name, 7400, cost));
  }

  Cable link(Machine from, Machine to, Peer peer) {
    Cable cable = new Cable(Duration.ofMillis(5), 100);
    cables.add(cable);
    from.dial(to, cable, peer);
    return cable;
  }

  Sensor sensor(Machine site, String stream) {
    Sensor sensor = new Sensor(timeline, site, stream);
    sensors.add(sensor);
    return sensor;
  }

  Client client(Machine... brokers) {
    return new Client(timeline, List.of(brokers));
  }

  /** Subscribes, and returns at once. */
  Watcher watch(Client client, Watcher.Range range, boolean ownWindow, List<Question> questions) {
    Watcher watcher =
        new Watcher(timeline, sensors, questions, range, ownWindow).subscribeAt(client);
    watchers.add(watcher);
    return watcher;
  }

  /** Subscribes through a new client, and returns once that is in force. */
  Watcher subscribe(String broker, Watcher.Range range, Question... questions) {
    Watcher watcher = watch(client(at(broker)), range, false, List.of(questions));
    assertThat(timeline.runUntil(watcher::isInForce, SETTLING_LIMIT)).isTrue();
    return watcher;
  }

  void leave(Watcher watcher) {
    watchers.remove(watcher);
    watcher.cancel();
  }

  void converge() {
    settle(
        () ->
            machines.stream()
                .filter(machine -> !machine.isEdge())
                .filter(machine -> machine.status().getBrokersCount() < machines.size())
                .map(machine -> machine.name + " does not see every broker")
                .findFirst());
  }

  /** Runs until every reading is acknowledged, and every subscriber has its whole answer. */
  void settle() {
    settle(
        () ->
            sensors.stream()
                .filter(sensor -> sensor.acknowledged() < sensor.published.size())
                .map(sensor -> sensor.site.name + " has not acknowledged everything")
                .findFirst()
                .or(
                    () ->
                        watchers.stream()
                            .map(Watcher::lacks)
                            .filter(Objects::nonNull)
                            .findFirst()));
  }

  void settle(java.util.function.Supplier<Optional<String>> lack) {
    long start = timeline.nanos();
    while (lack.get().isPresent() && timeline.nanos() - start < SETTLING_LIMIT.toNanos()) {
      timeline.runFor(Duration.ofNanos(Math.max(10_000_000, (timeline.nanos() - start) / 8)));
    }
    if (lack.get().isPresent()) {
      machines.stream()
          .filter(Machine::isUp)
          .forEach(
              machine ->
                  System.out.println(
                      TextFormat.printer()
                          .emittingSingleLine(true)
                          .printToString(machine.status().toBuilder().clearCounters())));
      throw new AssertionError("WHOLE_ANSWER: " + lack.get().get());
    }
  }

  /** Returns the bytes that cross the links while an action runs, and for a second after. */
  long bytesDuring(Runnable action) {
    long before = cables.stream().mapToLong(cable -> cable.bytes).sum();
    action.run();
    timeline.runFor(Duration.ofSeconds(1));
    return cables.stream().mapToLong(cable -> cable.bytes).sum() - before;
  }
}
