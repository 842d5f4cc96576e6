package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.MemoryStore;
import dev.sluice.client.session.Event;
import dev.sluice.client.session.Outbox;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Status;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/**
 * A site of three brokers, whose partitions move, whose writes end in doubt, and whose links drop.
 */
class SiteStormTest {
  private static final int PARTITIONS = 3;
  private static final int PUBLISHERS = 4;
  private static final int STEPS = 120;

  @Test
  void eachPublishersReadingsComeOnceAndInOrder() {
    Seeds.forEach(40, seed -> new Run(seed).play());
  }

  private static final class Run {
    private final Simulation network;
    private final SplittableRandom random;
    private final SharedSite site;
    private final Machine hq;
    private final List<Outbox> publishers = new ArrayList<>();
    private final long[] published = new long[PUBLISHERS];
    private final List<long[]> received = new ArrayList<>();

    Run(long seed) {
      network = new Simulation(seed, Simulation.ROOMY);
      random = network.timeline.random;
      hq = network.machine("hq");
      site = new SharedSite(network, "north", 3, PARTITIONS);
      site.machines.forEach(machine -> network.link(machine, hq, 1));
      for (int p = 0; p < PUBLISHERS; p++) {
        publishers.add(new Client(network.timeline, site.machines).session.publisher("s"));
      }
      subscribe(network.client(hq));
      subscribe(new Client(network.timeline, site.machines));
    }

    private void subscribe(Client client) {
      long[] next = new long[PUBLISHERS];
      received.add(next);
      Subscribe.Builder request = Subscribe.newBuilder().addQueries("SELECT p, n, @origin FROM s");
      request.getFromBuilder().setKind(Bound.Kind.START);
      client.handle(client.session.subscribe(request.build()), event -> take(event, next));
    }

    private static void take(Event event, long[] next) {
      if (event instanceof Event.Rows rows) {
        for (int i = rows.dealt(); i < rows.size(); i++) {
          Reading row = rows.reading(i);
          assertThat(row.getLong("n"))
              .as("ONCE_IN_ORDER")
              .isEqualTo(next[(int) row.getLong("p")]++);
          assertThat(row.getString("@origin")).isEqualTo("north");
        }
        rows.dealt(rows.size());
      } else if (event instanceof Event.Noticed noticed) {
        assertThat(noticed.notice().getIncomplete()).as(noticed.notice().getText()).isFalse();
      }
    }

    void play() {
      for (int step = 0; step < STEPS; step++) {
        int p = random.nextInt(PUBLISHERS);
        for (int i = random.nextInt(6); i >= 0; i--) {
          publishers.get(p).add(Reading.of("p", p, "n", published[p]++));
          var unused = publishers.get(p).flush();
          network.timeline.runFor(Duration.ofMillis(random.nextInt(5)));
        }
        strike();
        network.timeline.runFor(
            Duration.ofNanos(network.timeline.anyNanosUpTo(Duration.ofSeconds(step % 20 + 1))));
      }
      network.cables.forEach(Cable::heal);
      site.machines.forEach(Machine::start);
      network.settle(this::lack);
      assertThat(hq.core().topology().allSites())
          .as("A_WIPED_GATEWAY_LEAVES_NO_ID_BEHIND")
          .hasSize(1 + site.machines.size() + PARTITIONS);
    }

    private void strike() {
      Machine machine = network.timeline.anyOf(site.machines);
      switch (random.nextInt(16)) {
        case 0 -> machine.crash(random.nextBoolean());
        case 1 -> site.move(random.nextInt(PARTITIONS));
        case 2 -> site.failNextWrite(random.nextInt(PARTITIONS));
        case 3, 4 -> network.timeline.anyOf(network.cables).reset();
        case 5 -> network.timeline.anyOf(network.cables).goDark();
        case 6, 7 -> network.cables.forEach(Cable::heal);
        case 8 -> wipe(machine);
        case 9, 10 -> machine.start();
        case 11, 12, 13 -> site.adoptOrphans();
        default -> {}
      }
    }

    private static void wipe(Machine machine) {
      if (!machine.isUp()) {
        machine.restore(new MemoryStore());
      }
    }

    private Optional<String> lack() {
      site.adoptOrphans();
      for (int p = 0; p < PUBLISHERS; p++) {
        assertThat(publishers.get(p).failure()).as("PUBLISHERS_NEVER_FAIL").isEmpty();
        int publisher = p;
        if (publishers.get(p).acknowledged() < published[p]
            || received.stream().anyMatch(next -> next[publisher] < published[publisher])) {
          return Optional.of("readings of publisher " + p + " are owed");
        }
      }
      Status seen = hq.status();
      return seen.getBrokersCount() == 2 && seen.getMissingCount() == 0
          ? Optional.empty()
          : Optional.of("hq does not see one whole site");
    }
  }
}
