package dev.sluice.broker.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Counter;
import dev.sluice.proto.wire.Status;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private final Status.Builder status = Status.newBuilder();

  @Test
  void everyCounterIsATotalAndAnyOtherKeyAGauge() {
    for (Counter counter : Counter.values()) {
      status.putCounters(counter.label(), counter.name().length());
    }
    status.putCounters("connections", 3);

    List<String> lines = scrape();

    for (Counter counter : Counter.values()) {
      String name = "sluice_" + counter.label() + "_total";
      assertThat(lines)
          .contains("# TYPE " + name + " counter", name + " " + counter.name().length() + ".0");
    }
    assertThat(lines).contains("# TYPE sluice_connections gauge", "sluice_connections 3.0");
  }

  @Test
  void twoLinksToOneNeighbourAreSummedAndGoWithIt() {
    status.addLinksBuilder().setPeer("north").setBytesSent(10).setBytesSaved(100);
    status.addLinksBuilder().setPeer("north").setBytesSent(5).setBytesSaved(50);

    assertThat(scrape())
        .contains(
            "sluice_link_sent_bytes_total{peer=\"north\"} 15.0",
            "sluice_link_saved_bytes{peer=\"north\"} 150.0");
    status.clearLinks();
    assertThat(scrape()).noneMatch(line -> line.contains("north"));
  }

  @Test
  void aNameStaysInsideItsLabel() {
    status.addMissing("a\"} 0\nsluice_forged{x=\"\\");

    assertThat(scrape())
        .contains("sluice_site_missing{site=\"a\\\"} 0\\nsluice_forged{x=\\\"\\\\\"} 1.0")
        .noneMatch(line -> line.startsWith("sluice_forged"));
  }

  @Test
  void pastTheCeilingItIsTheSitesInReachThatAreLeftOut() {
    for (int i = 0; i < StatusMeters.MAX_SERIES + 9; i++) {
      status.addBrokersBuilder().setName("site-" + i);
    }
    status.addMissing("lost");

    List<String> lines = scrape();

    assertThat(lines)
        .contains("sluice_site_missing{site=\"lost\"} 1.0", "sluice_omitted_series 10.0")
        .filteredOn(line -> line.startsWith("sluice_site_missing{"))
        .hasSize(StatusMeters.MAX_SERIES);
  }

  private List<String> scrape() {
    return Metrics.scrape(status.build(), Path.of(".")).lines().toList();
  }
}
