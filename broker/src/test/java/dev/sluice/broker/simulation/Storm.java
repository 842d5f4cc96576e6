package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.edge.Peer;
import dev.sluice.predicate.cover.Budget;
import dev.sluice.proto.BatchCodec;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Routed;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * One seed's run: a random network with tiny ceilings, in which sensors publish and subscribers
 * come and go while things break. Then all is healed, and each subscriber must have its whole
 * answer.
 */
final class Storm {

  private static final long QUEUE_CEILING_BYTES = 1 << 20;
  private static final List<String> STREAMS = List.of("s", "t");

  final Simulation network;
  private final Timeline timeline;
  private final SplittableRandom random;
  final List<Client> clients = new ArrayList<>();
  final double faultRate;
  final Duration longestStep;

  /** What the clocks may be wrong by. */
  private List<Duration> clockErrors = List.of(Duration.ZERO);

  private List<Watcher.Range> ranges = List.of(Watcher.Range.values());

  /** Who the brokers are. */
  enum Cast {
    /** They have no credentials. */
    EQUALS,
    /** A backbone, which has the subscribers, and edges that each have up to three links to it. */
    EDGES
  }

  final Cast cast;
  private final Set<List<Object>> joinBatches = new HashSet<>();

  Storm(long seed) {
    this(seed, Cast.EQUALS);
  }

  Storm(long seed, Cast cast) {
    this.cast = cast;
    this.network = new Simulation(seed, anyLimits(new SplittableRandom(~seed)));
    this.timeline = network.timeline;
    this.random = timeline.random;
    this.faultRate = timeline.anyOf(List.of(0.0, 0.05, 0.15, 0.3));
    this.longestStep = Duration.ofMillis(timeline.anyOf(List.of(20, 500, 10_000)));
  }

  private static Limits anyLimits(SplittableRandom random) {
    Limits roomy = Simulation.ROOMY;
    return new Limits(
        1L << random.nextInt(10, 22),
        1L << random.nextInt(13, 22),
        1L << random.nextInt(11, 18),
        1L << random.nextInt(12, 20),
        roomy.overshootBytes(),
        1L << random.nextInt(10, 24),
        1L << random.nextInt(2, 12),
        roomy.queries(),
        roomy.queryBytes(),
        roomy.streams(),
        roomy.connections(),
        roomy.flowsPerLink(),
        random.nextBoolean() ? roomy.cover() : Budget.DEFAULT.withBoxes(random.nextInt(1, 6)));
  }

  /** Runs the storm, and returns the network as it ended. */
  Simulation run() {
    clockErrors =
        new ArrayList<>(
            List.of(Duration.ZERO, Duration.ofHours(-1), Duration.ofNanos(-Life.START_NANOS)));
    if (random.nextInt(4) == 0) {
      // At a site out of reach, "now" rests on an age, and a clock set ahead during a restart
      // cannot be told from a long one.
      clockErrors.add(Duration.ofDays(365));
      ranges = List.of(Watcher.Range.FROM_START, Watcher.Range.START_TO_NOW);
    }
    build();
    timeline.always(this::checkQueues);
    // Short storms are quick, and their failures easy to read. Long ones pile fault on fault.
    for (int left = timeline.anyOf(List.of(20, 40, 40, 80, 150)); left > 0; left--) {
      if (random.nextDouble() < faultRate / 10) {
        crashWhileWidening();
      } else if (random.nextDouble() < faultRate) {
        breakSomething();
      } else {
        work();
      }
      timeline.runFor(Duration.ofNanos(timeline.anyNanosUpTo(longestStep)));
    }
    heal();
    network.settle();
    network.sensors.forEach(sensor -> sensor.publish(20));
    network.settle();
    List.copyOf(network.watchers).forEach(network::leave);
    timeline.runFor(Duration.ofMinutes(2));
    for (Machine machine : network.machines) {
      assertThat(machine.status().getFlowsList()).as("NO_FLOW_OUTLIVES_ITS_READERS").isEmpty();
      assertThat(machine.counter("queries")).as("NO_QUERY_OUTLIVES_ITS_CLIENT").isZero();
    }
    return network;
  }

  void build() {
    int size = cast == Cast.EQUALS ? random.nextInt(2, 7) : random.nextInt(1, 4);
    for (int i = 0; i < size; i++) {
      Machine machine = cast == Cast.EQUALS ? network.machine("b" + i) : network.backbone("b" + i);
      if (i > 0) {
        link(machine, network.machines.get(random.nextInt(i)));
      }
    }
    for (int extra = random.nextInt(size); extra > 0; extra--) {
      Machine from = timeline.anyOf(network.machines);
      link(from, timeline.anyOf(network.machines.stream().filter(to -> to != from).toList()));
    }
    if (cast == Cast.EDGES) {
      addEdges();
    }
    network.converge();
    network.machines.forEach(
        machine -> machine.syncInterval = Duration.ofMillis(timeline.anyOf(List.of(0, 0, 0, 200))));
    // A broker can only miss those that it has had the time to remember.
    timeline.runFor(Duration.ofSeconds(1));
    for (Machine machine : network.machines) {
      for (String stream : STREAMS) {
        if (random.nextInt(3) == 0 || network.sensors.isEmpty()) {
          network.sensor(machine, stream);
        }
      }
    }
    for (int i = random.nextInt(1, 5); i > 0; i--) {
      clients.add(anyClient());
    }
  }

  private void addEdges() {
    List<Machine> backbone = List.copyOf(network.machines);
    for (int i = random.nextInt(2, 4); i > 0; i--) {
      Machine edge = network.edge("e" + i);
      for (int links = random.nextInt(1, 4); links > 0; links--) {
        link(edge, timeline.anyOf(backbone));
      }
    }
    network.cables.forEach(cable -> cable.wiretap = this::checkBorder);
  }

  private void checkBorder(Identity.Broker receiver, Message message) {
    Frame frame = message.frame();
    if (frame.hasRefused()) {
      assertThat(frame.getRefused().getReason())
          .as("NO_HONEST_EDGE_IS_CUT_OFF")
          .doesNotContain("is an edge");
    }
    Routed routed = frame.getRouted();
    if (routed.hasJoinAnswer() && !message.batches().isEmpty()) {
      joinBatches.add(summary(routed.getFrom(), message));
    }
    // A join of two streams at one edge hands that its own vectors back.
    boolean mayHaveBatches =
        routed.getJoinAsk().hasSelect()
            && (network.joins.vectorsToEdges()
                || joinBatches.contains(summary(routed.getTo(), message)));
    if (!receiver.backbone()
        && ((!message.batches().isEmpty() && !mayHaveBatches)
            || frame.getAdvert().getOriginsCount() > 0)) {
      throw new AssertionError("AN_EDGE_READS_NO_OTHER_SITE: " + frame);
    }
  }

  private static List<Object> summary(long broker, Message message) {
    return List.of(
        broker,
        message.batches().stream()
            .map(batch -> ByteBuffer.wrap(BatchCodec.encode(batch)))
            .toList());
  }

  private void link(Machine a, Machine b) {
    boolean aDials = random.nextBoolean();
    Cable cable =
        network.link(
            aDials ? a : b,
            aDials ? b : a,
            new Peer(
                "any",
                7400,
                timeline.anyOf(List.of(1, 1, 2, 10)),
                timeline.anyOf(List.of(0, 0, 0, 8_000)),
                null));
    cable.latencyNanos = timeline.anyNanosUpTo(Duration.ofMillis(400));
    cable.nanosPerByte = timeline.anyOf(List.of(10, 1_000, 30_000));
  }

  private Client anyClient() {
    List<Machine> backbone = network.machines.stream().filter(each -> !each.isEdge()).toList();
    return network.client(timeline.anyOf(backbone), timeline.anyOf(backbone));
  }

  private void work() {
    int choice = random.nextInt(20);
    if (choice < 13) {
      timeline.anyOf(network.sensors).publish(random.nextInt(1, random.nextInt(8) == 0 ? 400 : 20));
    } else if (choice < 17 || network.watchers.isEmpty()) {
      subscribe();
    } else if (choice < 19) {
      network.leave(timeline.anyOf(network.watchers));
    } else {
      Watcher moving = timeline.anyOf(network.watchers);
      if (!moving.hasEnded()) {
        moving.subscribeAt(timeline.anyOf(clients));
      }
    }
  }

  private void subscribe() {
    List<Question> questions =
        Stream.generate(() -> Question.any(random, timeline.anyOf(network.sensors).stream))
            .limit(random.nextInt(3) == 0 ? random.nextInt(2, 8) : 1)
            .toList();
    network.watch(
        timeline.anyOf(clients), timeline.anyOf(ranges), random.nextInt(6) == 0, questions);
  }

  private void crashWhileWidening() {
    Machine machine = timeline.anyOf(network.machines);
    long soon = timeline.anyNanosUpTo(Duration.ofMillis(200));
    subscribe();
    timeline.after(soon, () -> machine.crash(false));
    timeline.after(soon + timeline.anyNanosUpTo(Duration.ofMinutes(2)), machine::start);
  }

  /** Takes one step of another test's storm: a fault or a piece of its work, and then a pause. */
  void step(Runnable work) {
    if (random.nextDouble() < faultRate) {
      breakSomething();
    } else {
      work.run();
    }
    timeline.runFor(Duration.ofNanos(timeline.anyNanosUpTo(longestStep)));
  }

  void breakSomething() {
    Machine machine = timeline.anyOf(network.machines);
    Cable cable = timeline.anyOf(network.cables);
    long lasting = timeline.anyNanosUpTo(Duration.ofMinutes(2));
    switch (random.nextInt(11)) {
      case 0, 1 -> {
        machine.crash(random.nextBoolean());
        timeline.after(lasting, machine::start);
      }
      case 2 -> {
        machine.crashAtNextSync();
        timeline.after(lasting, machine::start);
      }
      case 3 -> {
        cable.goDark();
        timeline.after(lasting, cable::heal);
      }
      case 4 -> {
        cable.swallowsInward = random.nextBoolean();
        cable.swallowsOutward = !cable.swallowsInward;
        timeline.after(lasting, cable::heal);
      }
      case 5 -> cable.reset();
      case 6 -> cable.stalledUntilNanos = timeline.nanos() + lasting;
      case 7 -> timeline.anyOf(clients).stall(lasting);
      case 8 -> timeline.anyOf(clients).cable.reset();
      case 9 -> machine.setClockError(timeline.anyOf(clockErrors));
      default -> {
        // The acknowledgements are lost, and the publisher must send its batches again.
        Cable toSensor = timeline.anyOf(network.sensors).client.cable;
        toSensor.swallowsInward = true;
        timeline.after(lasting, toSensor::heal);
      }
    }
  }

  void heal() {
    network.machines.forEach(Machine::start);
    network.cables.forEach(Cable::heal);
  }

  void checkQueues() {
    for (Machine machine : network.machines) {
      if (machine.longestQueue() > QUEUE_CEILING_BYTES) {
        throw new AssertionError("QUEUES_BOUNDED at " + machine.name);
      }
    }
  }
}
