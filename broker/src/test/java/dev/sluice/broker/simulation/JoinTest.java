package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.JoinSites.QUERY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What a join delivers, and when. */
class JoinTest {
  private JoinSites sites = new JoinSites(Simulation.ROOMY, JoinOptions.DEFAULT);

  @Test
  void starsNameEachSidesFields() {
    sites.r.publish(Reading.of("k", 7, "v", "left").at(Instant.EPOCH));
    sites.s.publish(Reading.of("k", 7.0, "w", List.of(1, 5)).at(Instant.ofEpochSecond(60)));
    String from = " FROM r JOIN s WITHIN 1 MINUTE ON r.k = s.k WHERE s.w[*] > r.k - 3";

    assertThat(sites.once("SELECT *" + from).rows)
        .containsExactly(Map.of("r.k", 7L, "r.v", "left", "s.k", 7.0, "s.w", List.of(1L, 5L)));
    assertThat(sites.once("SELECT r.*, s.*" + from).rows)
        .isEqualTo(sites.once("SELECT *" + from).rows);
    assertThat(sites.once("SELECT r.*, s.@time, s.@origin" + from).rows)
        .containsExactly(
            Map.of("k", 7L, "v", "left", "@time", Instant.ofEpochSecond(60), "@origin", "s"));
  }

  @Test
  void aLivePairComesWithinASecondAndAQuietJoinCostsNothing() {
    sites.network.cables.forEach(cable -> cable.latencyNanos = Duration.ofMillis(40).toNanos());
    sites.publish(sites.r, 0, 5000);
    sites.publish(sites.s, 10_000, 5000);
    sites.network.settle();
    Runnable wait = () -> sites.network.timeline.runFor(Duration.ofHours(1));
    long idleBytes = sites.network.bytesDuring(wait);
    JoinWatcher live = sites.live(Range.FROM_START).await(0);

    sites.publish(sites.s, 4999, 1);

    assertThat(sites.network.timeline.runUntil(() -> live.rows.size() == 1, Duration.ofSeconds(1)))
        .isTrue();
    live.await(1);
    assertThat(sites.network.bytesDuring(wait)).isLessThan(idleBytes + 100);
  }

  @Test
  void aSiteOutOfReachHoldsUpOnlyItsOwnPairs() {
    Machine far = sites.network.machine("far");
    Cable cable = sites.network.link(far, sites.network.at("p"), 1);
    sites.network.converge();
    Sensor farS = sites.network.sensor(far, "s");
    sites.publish(farS, 0, 1000);
    sites.publish(sites.r, 5000, 1000);
    sites.publish(sites.s, 9000, 1000);
    JoinWatcher live = sites.live(Range.FROM_START).await(0);

    cable.goDark();
    sites.publish(sites.r, 0, 1000);
    sites.publish(sites.s, 0, 100);
    sites.network.timeline.runFor(Duration.ofSeconds(2));
    assertThat(live.rows).as("before anyone has noticed the outage").hasSize(100);

    sites.network.timeline.runFor(Duration.ofMinutes(1));
    JoinWatcher once = sites.once(QUERY);
    assertThat(once.rows).hasSize(100);
    assertThat(once.incomplete).isTrue();
    assertThat(once.notices).allMatch(text -> text.contains("'far'"));

    cable.heal();
    assertThat(live.await(1100).rows).doesNotHaveDuplicates();
  }

  @Test
  void aCursorResumesAtAnyRowAndAnyBroker() {
    sites.publishHot(sites.r, 3);
    sites.publishHot(sites.s, 5000);
    sites.publish(sites.r, 100, 5000);
    sites.network.settle();
    JoinWatcher watcher = new JoinWatcher(sites.network, Range.FROM_START, QUERY);

    for (int rows : List.of(1, 4095, 1, 903, 2, 7000, 2998)) {
      Machine broker = sites.network.timeline.anyOf(sites.network.machines);
      watcher.subscribeAt(sites.network.client(broker)).stopAfter(rows);
      sites.network.settle(() -> Optional.of("running").filter(x -> watcher.isOpen()));
    }
    watcher.subscribeAt(sites.network.client(sites.network.at("p"))).await(15_000);

    assertThat(JoinSites.distinct(watcher)).isEqualTo(15_000);
    assertThat(watcher.cancel().getSerializedSize()).isLessThan(300);
  }

  @Test
  void anEditedFilterGoesOnFromTheCursor() {
    sites.publish(sites.r, 0, 100);
    sites.publish(sites.s, 0, 10);
    JoinWatcher watcher = sites.live(Range.FROM_START).await(10);
    watcher.cancel();

    sites.publish(sites.s, 10, 90);
    watcher.sql = QUERY + " WHERE r.k >= 80";
    watcher.subscribeAt(sites.network.client(sites.network.at("p")));

    assertThat(watcher.await(30).rows).doesNotHaveDuplicates();
  }

  @Test
  void aHotKeySpillsAndLosesNoPair() {
    long budgetBytes = 64 << 10;
    sites = new JoinSites(withState(budgetBytes), JoinOptions.DEFAULT);
    sites.publishHot(sites.r, 4);
    sites.publishHot(sites.s, 20_000);
    sites.publish(sites.r, 100, 20_000);
    JoinWatcher live = sites.live(Range.FROM_START);
    sites.network.timeline.always(
        () -> {
          if (sites.network.timeline.eventCount() % 64 == 0) {
            for (Machine machine : sites.network.machines) {
              assertThat(machine.counter("join_memory_bytes")).isLessThan(3 * budgetBytes);
            }
          }
        });

    assertThat(JoinSites.distinct(live.await(80_000))).isEqualTo(80_000);
    sites.network.machines.forEach(m -> assertThat(m.counter("join_spills")).isPositive());
  }

  @Test
  void readingsFromABranchThatWasLostPairNoMore() {
    Machine site = sites.network.at("s");
    sites.s.distrustDisk();
    sites.publish(sites.r, 0, 10);
    sites.publish(sites.s, 0, 5);
    JoinWatcher live = sites.live(Range.FROM_START).await(5);
    MemoryStore backup = site.backUp();
    sites.publish(sites.s, 20, 5);
    live.await(5);

    site.crash(true);
    site.restore(backup);
    site.start();
    sites.network.converge();
    sites.publish(sites.network.sensor(site, "s"), 5, 5);
    sites.publish(sites.r, 20, 5);

    assertThat(live.await(10).rows.stream().map(row -> row.get("k")))
        .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
    assertThat(live.notices).anyMatch(text -> text.contains("'s'"));
  }

  @Test
  void stateShrinksWithTheLogsAndExpiredReadingsAreNamed() {
    new Desk(sites.network, "p").sql("CREATE STREAM r WITH (retention = '1 hour')");
    sites.publish(sites.r, 0, 5000);
    sites.publish(sites.s, 0, 10);
    JoinWatcher live = sites.live(Range.FROM_START).await(10);
    long indexBytes = sites.r.site.counter("join_memory_bytes");

    sites.network.timeline.runFor(Duration.ofHours(3));
    sites.publish(sites.r, 9000, 5);
    sites.publish(sites.s, 9000, 5);
    sites.publish(sites.s, 10, 5);

    assertThat(live.await(15).notices).anyMatch(text -> text.contains("0 to 4999 of 'r' at 'r'"));
    assertThat(sites.r.site.counter("join_memory_bytes")).isLessThan(indexBytes / 20);
    assertThat(sites.once(QUERY).incomplete).isTrue();
  }

  @Test
  void aDroppedStreamsReadingsPairNoMore() {
    sites.publish(sites.r, 0, 5);
    sites.publish(sites.s, 0, 1);
    JoinWatcher live = sites.live(Range.FROM_START).await(1);

    new Desk(sites.network, "p").sql("DROP STREAM r");
    sites.network.timeline.runFor(Duration.ofSeconds(5));
    sites.publish(sites.r, 4, 1);
    sites.publish(sites.s, 1, 4);

    assertThat(live.await(2).rows.get(1)).containsEntry("k", 4L);
  }

  @Test
  void aSiteAtItsLimitOfSessionsRefusesByName() {
    sites = new JoinSites(limits(Simulation.ROOMY.stateBytes(), 32), JoinOptions.DEFAULT);
    sites.publish(sites.r, 0, 1);
    sites.publish(sites.s, 0, 1);
    for (int i = 0; i < 2; i++) {
      JoinWatcher.open(sites.network, "p", Range.FROM_START, QUERY + " WHERE r.k < " + (i + 1))
          .await(1);
    }

    assertThat(sites.once(QUERY).failure).contains("limit of 2 sides of joins");
  }

  private static Limits withState(long stateBytes) {
    return limits(stateBytes, Simulation.ROOMY.queries());
  }

  private static Limits limits(long stateBytes, int queries) {
    Limits roomy = Simulation.ROOMY;
    return new Limits(
        roomy.cacheBytes(),
        roomy.heldBytes(),
        roomy.windowBytes(),
        roomy.unstoredBytes(),
        roomy.overshootBytes(),
        stateBytes,
        roomy.nearReadings(),
        queries,
        roomy.queryBytes(),
        roomy.streams(),
        roomy.connections(),
        roomy.flowsPerLink(),
        roomy.cover());
  }
}
