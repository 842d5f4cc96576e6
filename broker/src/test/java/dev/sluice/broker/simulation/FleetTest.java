package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Limits;
import dev.sluice.client.session.Event;
import dev.sluice.client.session.Outbox;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Reading;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/**
 * Many edges, fifty to a hub, and alerts on their devices at one office beyond the hubs. It checks
 * every row, and with {@code -Dsites=N -Dsubscriptions=M} prints what each step costs all the
 * brokers together, for docs/scaling.md.
 */
class FleetTest {
  private static final int SITES = Integer.getInteger("sites", 60);
  private static final int SUBSCRIPTIONS = Integer.getInteger("subscriptions", 120);
  private static final int SITES_PER_HUB = 50;
  private static final int READINGS_PER_SITE = 20;
  private static final int HOT = 90;

  private final Simulation network = new Simulation(1, Limits.forHeap(4L << 30));
  private final List<Machine> sites = new ArrayList<>();
  private final List<Outbox> sensors = new ArrayList<>();
  private long rows;

  @Test
  void eachAlertOfALargeFleetFiresOnce() {
    Machine office = network.backbone("office");
    step(
        "link",
        () -> build(office),
        () -> office.status().getBrokersCount() == network.machines.size());
    step("make origins", () -> publish(0, 1), () -> acknowledged() == SITES);

    Client client = network.client(office);
    Subscribe.Builder request = Subscribe.newBuilder();
    for (int device = 0; device < SUBSCRIPTIONS; device++) {
      request.addQueries(
          "SELECT device FROM s WHERE device = 'd%d' AND temp > %d".formatted(device, HOT));
    }
    Subscriber subscriber = client.session.subscribe(request.build());
    client.handle(subscriber, this::take);
    step("subscribe", () -> {}, () -> subscriber.inForce().isDone());
    assertThat(subscriber.inForce().join()).isEmpty();

    long wanted = Math.min(SUBSCRIPTIONS, SITES * READINGS_PER_SITE);
    step("publish", () -> publish(HOT + 1, READINGS_PER_SITE), () -> rows >= wanted);
    step("idle for a minute", () -> network.timeline.runFor(Duration.ofMinutes(1)), () -> true);
    step(
        "restart one site",
        () -> restart(sites.get(0)),
        () -> office.status().getMissingCount() == 0);
    step(
        "restart one hub",
        () -> restart(network.at("hub0")),
        () -> office.status().getMissingCount() == 0);
    assertThat(rows).isEqualTo(wanted);
  }

  private void build(Machine office) {
    Machine hub = office;
    for (int i = 0; i < SITES; i++) {
      if (i % SITES_PER_HUB == 0) {
        hub = network.backbone("hub" + i / SITES_PER_HUB);
        network.link(hub, office, 1);
      }
      Machine site = network.edge("site" + i);
      sites.add(site);
      sensors.add(network.client(site).session.publisher("s"));
      network.link(site, hub, 1);
    }
  }

  /** Device d is at the site d mod the number of sites. */
  private void publish(int temp, int readingsPerSite) {
    for (int device = 0; device < SITES * readingsPerSite; device++) {
      sensors.get(device % SITES).add(Reading.of("device", "d" + device, "temp", temp));
    }
  }

  private long acknowledged() {
    return sensors.stream().mapToLong(Outbox::acknowledged).sum();
  }

  private void restart(Machine machine) {
    machine.crash(true);
    network.timeline.runFor(Duration.ofSeconds(1));
    machine.start();
    network.timeline.runFor(Duration.ofSeconds(2));
  }

  private void take(Event event) {
    if (event instanceof Event.Rows delivered) {
      for (int i = delivered.dealt(); i < delivered.size(); i++) {
        assertThat(delivered.reading(i).getString("device")).isEqualTo("d" + delivered.query(i));
        rows++;
      }
      delivered.dealt(delivered.size());
    }
  }

  private void step(String name, Runnable action, BooleanSupplier done) {
    long startNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    long bytes =
        network.bytesDuring(
            () -> {
              action.run();
              network.settle(() -> done.getAsBoolean() ? Optional.empty() : Optional.of(name));
            });
    long cpuNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNanos;
    if (System.getProperty("sites") != null) {
      System.gc();
      long heapBytes = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      System.out.printf(
          Locale.ROOT,
          "%-18s %8.2f s of CPU %,14d bytes on links %,8d MB of heap%n",
          name,
          cpuNanos / 1e9,
          bytes,
          heapBytes >> 20);
    }
  }
}
