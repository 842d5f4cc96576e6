package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** SHOW LINKS and SHOW FLOWS. */
class TrafficTest {
  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
  private final Desk site = new Desk(network, "site");
  private final Desk hq = new Desk(network, "hq");

  private void publishNoise() {
    Random random = new Random(1);
    site.publish(
        "s",
        IntStream.range(0, 2000)
            .mapToObj(n -> Reading.of("n", n, "noise", random.nextLong()))
            .toArray(Reading[]::new));
    network.timeline.runFor(Duration.ofSeconds(5));
  }

  private Status.Link linkOfSite() {
    return network.at("site").status().getLinks(0);
  }

  @Test
  void eachLinkIsListedOnceWithWhatItHasSavedEvenAfterItsFlowsHaveClosed() {
    publishNoise();
    assertThat(hq.query("SELECT n FROM s WHERE n < 10").rows).hasSize(10);
    network.timeline.runFor(Duration.ofSeconds(5));

    List<String[]> links = hq.list("SHOW LINKS").stream().map(row -> row.split("\\|")).toList();

    assertThat(hq.list("SHOW FLOWS")).isEmpty();
    assertThat(links)
        .map(row -> row[0] + " " + row[1] + " " + row[2])
        .containsExactly("hq hub up", "hub site up");
    assertThat(Long.parseLong(links.get(1)[4])).isEqualTo(linkOfSite().getBytesSent());
    // The noise alone takes eight bytes a reading, and none of it crossed.
    assertThat(links)
        .allSatisfy(row -> assertThat(Long.parseLong(row[6])).isBetween(15_000L, 25_000L));
  }

  @Test
  void moreFiltersThanALiveCoverHoldsTakeOnlyTheirRowsFromALongStream() {
    site.publish(
        "s",
        IntStream.range(0, 40_000)
            .mapToObj(n -> Reading.of("x", n % 200, "y", n / 200))
            .toArray(Reading[]::new));
    network.timeline.runFor(Duration.ofSeconds(5));
    String[] points =
        new Random(1)
            .ints(0, 40_000)
            .distinct()
            .limit(2000)
            .mapToObj(
                n ->
                    "SELECT x FROM s WHERE x BETWEEN %d AND %<d.5 AND y BETWEEN %d AND %<d.5"
                        .formatted(n % 200, n / 200))
            .toArray(String[]::new);

    assertThat(hq.query(points).rows).hasSize(points.length);
    assertThat(linkOfSite().getReadingsSent()).isEqualTo(points.length);
  }

  @Test
  void aWindowSavesWhatItsReadingsWouldHaveTakenAtBothEndsOfEachLink() {
    hq.watch("SELECT max(noise) AS most FROM s WINDOW TUMBLING (SIZE 1 MINUTE)");
    publishNoise();
    network.timeline.runFor(Duration.ofMinutes(5));

    assertThat(network.machines)
        .flatMap(machine -> machine.status().getLinksList())
        .hasSize(4)
        .allSatisfy(link -> assertThat(link.getBytesSaved()).isBetween(14_000L, 25_000L));
    assertThat(network.machines)
        .flatMap(machine -> machine.status().getFlowsList())
        .hasSize(4)
        .allSatisfy(flow -> assertThat(flow.getBytesSent()).isPositive())
        .allSatisfy(flow -> assertThat(flow.getBytesSaved()).isBetween(14_000L, 25_000L));
  }

  @Test
  void aSiteWithNoneBehindItIsNotAsked() {
    network.timeline.runFor(Duration.ofSeconds(5));
    long before = linkOfSite().getBytesReceived();

    assertThat(hq.list("SHOW LINKS")).hasSize(2);
    assertThat(hq.list("SHOW FLOWS")).isEmpty();

    assertThat(linkOfSite().getBytesReceived()).isEqualTo(before);
  }

  @Test
  void aFlowNamesWhoSharesIt() {
    hq.watch("SELECT n FROM s WHERE n < 10");
    hq.watch("SELECT n FROM s WHERE n < 5");
    publishNoise();
    List<String> ids =
        network.at("hq").status().getSubscribersList().stream()
            .map(each -> Long.toString(each.getId()))
            .toList();

    List<String> flows = hq.list("SHOW FLOWS");

    assertThat(flows).hasSize(2);
    assertThat(flows.get(0)).startsWith("s|site|hub|hq|live|2|").contains(ids).contains("n < 10");
    assertThat(flows.get(1)).startsWith("s|site|site|hub|live|0||hq|2000|10|");
  }

  @Test
  void aSiteOutOfReachShowsWhereItWasLinked() {
    network.timeline.runFor(Duration.ofSeconds(5));
    network.at("hub").crash(true);
    network.timeline.runFor(Duration.ofMinutes(5));

    assertThat(hq.list("SHOW LINKS"))
        .hasSize(2)
        .contains("hq|hub|down||||")
        .anyMatch(row -> row.contains("site") && row.contains("unknown"));
  }
}
