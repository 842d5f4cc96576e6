package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A query that names its sites by {@code @origin} troubles no other. */
class NamedSitesTest {
  private static final List<String> SITES = List.of("north", "hq", "south");

  private final Simulation network =
      Simulation.chain(Simulation.ROOMY, SITES.toArray(String[]::new));
  private final Desk hq = new Desk(network, "hq");

  private void publishEverywhere() {
    SITES.forEach(site -> new Desk(network, site).publish("s", Reading.of("site", site)));
    network.timeline.runFor(Duration.ofSeconds(1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          @origin = 'north'                                   | north          | north
          @origin IN ('north', 'hq') AND site <> ''           | north hq       | north
          @origin IN ('north', 'south') AND @origin = 'south' | south          | south
          @origin = 'north' OR site = 'south'                 | north south    | north south
          NOT @origin = 'north'                               | hq south       | north south
          @origin IN ('north', site)                          | north hq south | north south
          """)
  void flowsOpenOnlyWhereARowCanComeFrom(String condition, String rows, String flows) {
    publishEverywhere();
    Desk.Tap tap = hq.watch("SELECT site FROM s WHERE " + condition);
    publishEverywhere();
    assertThat(tap.column("site")).containsExactlyInAnyOrder((Object[]) rows.split(" ", -1));
    assertThat(network.at("hq").status().getFlowsList())
        .extracting(Status.Flow::getOrigin)
        .containsExactlyInAnyOrder(flows.split(" ", -1));
  }

  @Test
  void anotherSiteOutOfReachIsNotMissed() {
    publishEverywhere();
    network.at("south").crash(true);
    Desk.Tap named = hq.query("SELECT site FROM s WHERE @origin = 'north'");
    assertThat(named.column("site")).containsExactly("north");
    assertThat(named.notices).isEmpty();
    assertThat(hq.query("SELECT site FROM s WHERE @origin = 'south'").incomplete).isTrue();
  }
}
