package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.DedupWatcher.STREAM;
import static dev.sluice.broker.simulation.DedupWatcher.read;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Status;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What DEDUP costs, and what it does at its edges, in the network north - hq - spare - south. */
class DedupTest {
  private static final Duration MOMENT = Duration.ofSeconds(1);

  private Simulation network;
  private Sensor north;
  private Sensor south;

  DedupTest() {
    build(Simulation.ROOMY);
  }

  private void build(Limits limits) {
    network = Simulation.chain(limits, "north", "hq", "spare", "south");
    north = network.sensor(network.at("north"), STREAM);
    south = network.sensor(network.at("south"), STREAM);
  }

  private DedupWatcher watch() {
    DedupWatcher watcher = new DedupWatcher(network, Range.FROM_START, 60, 0, "");
    return watcher.subscribeAt(at("hq")).settle(network);
  }

  private Client at(String broker) {
    return network.client(network.at(broker));
  }

  private void readAndWait(Sensor sensor, String tag, long second) {
    read(sensor, tag, second, 1);
    network.timeline.runFor(MOMENT);
  }

  private static List<Object> seconds(DedupWatcher watcher) {
    return watcher.rows.stream().map(row -> row.get("second")).toList();
  }

  @Test
  void theSpanIsInclusiveOnBothSidesAndCountsFromWhatWasKept() {
    DedupWatcher watcher = watch();
    Stream.of(1000, 1060, 940, 1061, 939, 1121, 1122).forEach(at -> readAndWait(north, "a", at));
    assertThat(seconds(watcher)).containsExactly(1000L, 1061L, 939L, 1122L);
  }

  @Test
  void aLoneOriginsRepeatsNeverTravel() {
    readAndWait(north, "a", 0);
    DedupWatcher watcher = watch();
    long bytes =
        network.bytesDuring(
            () ->
                Stream.iterate(0, i -> i + 1)
                    .limit(5000)
                    .forEach(i -> read(north, "a", i % 60, i)));
    assertThat(bytes).isLessThan(200);
    assertThat(watcher.rows).hasSize(1);
    Status.Dedup sieve = network.at("north").status().getDedups(0);
    assertThat(List.of(sieve.getReadings(), sieve.getDropped())).containsExactly(5001L, 5000L);
    assertThat(network.at("hq").status().getDedupsList()).isEmpty();
  }

  @Test
  void aReadingThatItsSiteDroppedIsFetchedIfTheSitesCopyLost() {
    DedupWatcher watcher = watch();
    readAndWait(north, "a", 0);
    readAndWait(south, "a", 50);
    readAndWait(south, "a", 100);
    assertThat(seconds(watcher)).containsExactly(0L, 100L);
    assertThat(network.at("hq").counter("dedup_rows_fetched")).isEqualTo(1);
  }

  @Test
  void anotherBrokerKnowsWhichCopyWon() {
    DedupWatcher watcher = watch();
    readAndWait(north, "a", 0);
    readAndWait(south, "a", 50);
    readAndWait(south, "b", 1000);
    readAndWait(north, "b", 1050);
    watcher.subscribeAt(at("spare"));
    readAndWait(north, "a", 100);
    readAndWait(north, "b", 1100);
    assertThat(seconds(watcher.settle(network))).containsExactly(0L, 1000L, 100L, 1100L);
    assertThat(watcher.notices).isEmpty();
  }

  @Test
  void comingBackToTheSameBrokerRecallsNothing() {
    for (int i = 0; i < 3000; i++) {
      read(i % 2 == 0 ? north : south, "tag" + network.timeline.random.nextLong(), i, 1);
    }
    DedupWatcher watcher = watch();
    assertThat(network.bytesDuring(() -> watcher.subscribeAt(at("hq")))).isLessThan(2000);
    assertThat(network.bytesDuring(() -> watcher.subscribeAt(at("spare")))).isGreaterThan(20_000);
  }

  @Test
  void aSubscriberThatStopsAmongRowsGetsTheRestWithoutWaitingForTheirSite() {
    DedupWatcher watcher = watch();
    watcher.stopAfter(3);
    Stream.iterate(0, i -> i + 1).limit(100).forEach(i -> read(north, "t" + i, 0, 1));
    network.timeline.runFor(MOMENT);
    assertThat(watcher.rows).hasSize(3);

    network.at("north").crash(true);
    watcher.subscribeAt(at("spare"));
    read(south, "other", 0, 1);
    network.timeline.runFor(Duration.ofMinutes(2));
    assertThat(watcher.rows).hasSize(4);
    assertThat(watcher.notices).anyMatch(text -> text.contains("past readings of 'north'"));

    network.at("north").start();
    network.timeline.runFor(Duration.ofMinutes(1));
    readAndWait(south, "t0", 10);
    assertThat(watcher.rows).hasSize(101);
  }

  @Test
  void endlessRacesLeaveTheCursorSmallAndAreOwnedUpTo() {
    DedupWatcher watcher = watch();
    for (int i = 0; i < 1500; i++) {
      for (Sensor sensor : i % 2 == 0 ? List.of(north, south) : List.of(south, north)) {
        read(sensor, "t" + i, i, 1);
        network.timeline.runFor(Duration.ofMillis(200));
      }
    }
    assertThat(watcher.settle(network).rows).hasSize(1500);
    assertThat(network.at("hq").counter("dedup_turns_blurred")).isPositive();
    assertThat(watcher.cancel().getSerializedSize()).isLessThan(4096);

    watcher.subscribeAt(at("spare"));
    for (int i = 0; i < 1501; i++) {
      read(north, "t" + i, i + 1, 1);
    }
    network.timeline.runFor(Duration.ofMinutes(2));
    assertThat(watcher.rows).hasSize(1501);
    assertThat(watcher.notices).singleElement().asString().contains("more races");
  }

  @Test
  void aRestoredLogIsJudgedAgainFromWhereItBranched() {
    DedupWatcher watcher = watch();
    readAndWait(north, "a", 0);
    readAndWait(south, "b", 0);
    MemoryStore backup = network.at("north").backUp();
    readAndWait(north, "c", 0);
    north.distrustDisk();
    north.client.kill();
    network.at("north").crash(true);
    network.at("north").restore(backup);
    network.at("north").start();
    network.converge();

    Sensor again = new Sensor(network.timeline, network.at("north"), STREAM);
    again.published.addAll(north.published);
    network.sensors.set(0, again);
    Stream.of("a", "b", "d").forEach(tag -> readAndWait(again, tag, 1));
    network.timeline.runFor(Duration.ofSeconds(10));
    assertThat(watcher.rows).extracting(row -> row.get("tag")).containsExactly("a", "b", "c", "d");
  }

  @Test
  void anEditedQueryRemembersWhatWasKept() {
    DedupWatcher watcher = watch();
    readAndWait(north, "a", 0);
    readAndWait(south, "b", 0);
    watcher.sql = watcher.sql.replace("power >= 0", "power > 0");
    watcher.subscribeAt(at("hq"));
    Stream.of("b", "c").forEach(tag -> readAndWait(north, tag, 1));
    assertThat(watcher.settle(network).rows).hasSize(3);
  }

  @Test
  void anExpiredRangeIsReported() {
    new Desk(network, "hq").sql("CREATE STREAM reads WITH (retention = '1 hour')");
    readAndWait(north, "a", 0);
    network.timeline.runFor(Duration.ofMinutes(62));
    readAndWait(north, "b", 0);
    readAndWait(south, "b", 0);
    Desk.Tap answer =
        new Desk(network, "hq").query("SELECT tag FROM reads DEDUP BY tag WITHIN 1 DAY");
    assertThat(answer.column("tag")).containsExactly("b");
    assertThat(answer.notices).singleElement().asString().contains("0 to 0 of 'reads' at 'north'");
  }

  @Test
  void keysAndOutputsMayBeComputed() {
    readAndWait(north, "a", 0);
    readAndWait(north, "A", 1);
    readAndWait(south, "a", 2);
    String sql = "SELECT @origin AS at FROM reads DEDUP BY lower(tag), @origin WITHIN 1 DAY";
    assertThat(new Desk(network, "hq").query(sql).column("at")).containsExactly("north", "south");
  }

  @Test
  void aDamagedCursorIsRefused() {
    readAndWait(north, "a", 0);
    DedupWatcher watcher = watch();
    Cursor.Builder cursor = watcher.cancel().toBuilder();
    cursor.getOperatorsBuilder(0).setState(ByteString.copyFromUtf8("nonsense"));
    watcher.subscribeAt(at("hq"), cursor.build());
    network.timeline.runFor(MOMENT);
    assertThat(watcher.failure).contains("DEDUP cannot resume from this cursor");
  }

  @Test
  void queriesPastTheLimitAreRefusedByName() {
    build(Limits.forHeap(2 << 20));
    readAndWait(north, "a", 0);
    List<DedupWatcher> watchers =
        Stream.iterate(1, span -> span + 1)
            .limit(4)
            .map(span -> new DedupWatcher(network, Range.FROM_START, span, 0, ""))
            .toList();
    for (int i = 0; i < watchers.size(); i++) {
      watchers.get(i).subscribeAt(at(i < 3 ? "hq" : "spare"));
      network.timeline.runFor(MOMENT);
    }
    assertThat(watchers.get(1).failure).isNull();
    assertThat(watchers.get(2).failure).contains("hq", "limit of 2 DEDUP queries");
    assertThat(watchers.get(3).failure).contains("north", "limit of 2 DEDUP queries");
  }
}
