package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.JoinSites.QUERY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.gather.JoinOptions.Vectors;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a join costs on the links, and what {@code explain} and {@code status} say of that. */
class JoinCostTest {
  private static final int ROWS = 5000;

  private static JoinSites sites(Method method, Vectors vectors) {
    return new JoinSites(Simulation.ROOMY, new JoinOptions(method, vectors));
  }

  /** Stores r, and four times as much of s, with so many keys in common. */
  private static JoinSites stored(JoinSites sites, int shared) {
    sites.publish(sites.r, 0, ROWS);
    sites.publish(sites.s, ROWS - shared, 4 * ROWS);
    sites.network.settle();
    return sites;
  }

  private static long cost(JoinSites sites, int pairs) {
    return sites.network.bytesDuring(() -> sites.live(Range.FROM_START).await(pairs));
  }

  @ParameterizedTest
  @CsvSource({"50, 1, direct", "50, 3, parent", "2500, 1, direct"})
  void theCheapestMethodIsChosenAndForetold(int shared, int shortcutCost, String expected) {
    Map<Method, Long> bytes = new EnumMap<>(Method.class);
    for (Method method : Method.values()) {
      JoinSites sites = stored(sites(method, Vectors.TUNED).withShortcut(shortcutCost), shared);
      Plan.Join.Meeting plan = explain(sites);
      bytes.put(method, cost(sites, shared));

      String used = method == Method.AUTO ? expected : method.label();
      assertThat(sites.status().getMethod()).isEqualTo(plan.getMethod()).isEqualTo(used);
      assertThat(sites.status().getStarter()).isEqualTo(used.equals("traditional") ? "" : "r@r");
      assertThat(plan.getEstimatedBytesOrThrow(used))
          .isCloseTo(bytes.get(method), withinPercentage(30));
    }
    assertThat(bytes.get(Method.AUTO))
        .isLessThan(bytes.get(Method.TRADITIONAL) / 3)
        .isLessThan(Math.min(bytes.get(Method.PARENT), bytes.get(Method.DIRECT)) + 2500);
  }

  private static Plan.Join.Meeting explain(JoinSites sites) {
    Reply reply = new Desk(sites.network, "p").ask(Request.newBuilder().setExplain(QUERY));
    sites.network.timeline.runFor(Duration.ofSeconds(1));
    assertThat(sites.network.at("p").counter("join_row_bytes")).isZero();
    return reply.getPlan().getJoin().getMeetings(0);
  }

  @Test
  void statusAccountsForTheBytesAndTheFalsePositives() {
    JoinSites paper = stored(sites(Method.PARENT, Vectors.PAPER), 50);
    JoinSites tuned = stored(sites(Method.PARENT, Vectors.TUNED), 50);
    long paperBytes = cost(paper, 50);

    Status.Join status = paper.status();
    assertThat(status.getVectorBytes() + status.getRowBytes() + status.getOtherBytes())
        .isCloseTo(paperBytes, withinPercentage(5));
    assertThat(status.getVectorBytes()).isCloseTo(2 * (ROWS + 660), withinPercentage(10));
    assertThat(status.getFalsePositives()).isEqualTo(status.getReadings() - 2 * 50);
    assertThat(status.getFalsePositives()).isCloseTo(760, withinPercentage(15));
    assertThat(cost(tuned, 50)).isLessThan(paperBytes * 85 / 100);
  }

  @Test
  void theMethodFollowsTheSelectivity() {
    JoinSites sites = sites(Method.AUTO, Vectors.TUNED);
    JoinWatcher live = sites.live(Range.FROM_NOW);
    long key = 0;
    for (String expected : new String[] {"parent", "traditional", "parent"}) {
      boolean allJoin = expected.equals("traditional");
      for (int round = 0; round < 8; round++, key += 1000) {
        int before = live.rows.size();
        sites.time = sites.time.plus(Duration.ofDays(1));
        sites.publish(sites.r, key, 500);
        sites.publish(sites.s, allJoin ? key : key + 495, 500);
        live.await(before + (allJoin ? 500 : 5));
      }
      assertThat(sites.status().getMethod()).isEqualTo(expected);
    }
  }

  @Test
  void readingsThatCompressBelowAVectorAreShipped() {
    JoinSites sites = sites(Method.AUTO, Vectors.TUNED);
    for (int k = 0; k < 4 * ROWS; k++) {
      sites.r.publish(Reading.of("k", k).at(sites.time));
      sites.s.publish(Reading.of("k", -k).at(sites.time));
    }
    sites.network.settle();

    assertThat(cost(sites, 1)).as("under two bits a key").isLessThan(ROWS);
  }

  @Test
  void timePrunesKeysThatRecur() {
    JoinSites sites = sites(Method.AUTO, Vectors.TUNED);
    for (int day = 0; day < 50; day++) {
      sites.time = sites.time.plus(Duration.ofDays(1));
      sites.publish(day % 2 == 0 ? sites.r : sites.s, 0, 200);
    }
    sites.publish(sites.r, 0, 1);
    sites.live(Range.FROM_START).await(1);

    assertThat(sites.status().getReadings()).isLessThan(100);
  }

  @Test
  void identicalJoinsShareTheirWork() {
    long[] bytes = new long[2];
    for (int i = 0; i < 2; i++) {
      JoinSites sites = stored(sites(Method.AUTO, Vectors.TUNED), 50);
      JoinWatcher last = sites.live(Range.FROM_START).await(50);
      for (int more = 0; more < 5 * i; more++) {
        last = sites.live(Range.FROM_START).await(50);
      }
      sites.publish(sites.s, 0, 300);
      last.await(350);
      assertThat(sites.status().getSubscribers()).isEqualTo(1 + 5 * i);
      bytes[i] = sites.status().getVectorBytes() + sites.status().getRowBytes();
    }
    assertThat(bytes[1]).isCloseTo(bytes[0], withinPercentage(10));
  }

  @Test
  void aLiveRoundCostsNoMoreAfterALongHistory() {
    JoinSites sites = sites(Method.AUTO, Vectors.TUNED);
    JoinWatcher live = sites.live(Range.FROM_NOW);
    long[] bytes = new long[100];
    long[] events = new long[bytes.length];
    for (int round = 0; round < bytes.length; round++) {
      long key = 1000L * round;
      int pairs = 5 * (round + 1);
      sites.time = sites.time.plus(Duration.ofMinutes(30));
      events[round] = -sites.network.timeline.eventCount();
      bytes[round] =
          sites.network.bytesDuring(
              () -> {
                sites.publish(sites.r, key, 300);
                sites.publish(sites.s, key + 295, 300);
                live.await(pairs);
              });
      events[round] += sites.network.timeline.eventCount();
    }
    assertThat(sum(bytes, 80)).isLessThan(sum(bytes, 10) * 5 / 4);
    assertThat(sum(events, 80)).isLessThan(sum(events, 10) * 5 / 4);
  }

  private static long sum(long[] rounds, int from) {
    return Arrays.stream(rounds, from, from + 20).sum();
  }
}
