package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Reading;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a subscriber is told of names that no origin has seen. */
class FieldNoticesTest {
  private static final Reading READING = Reading.of("dev", "pump", "dewp", 1, "temperature", 4);

  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
  private final Desk site = new Desk(network, "site");
  private final Desk hq = new Desk(network, "hq");

  @ParameterizedTest
  @CsvSource({"temprature,temperature", "temp,temperature", "dwep,dewp", "DEVICE,dev"})
  void misspeltFieldDrawsNoticeThatNamesTheNearest(String typed, String meant) {
    site.publish("s", READING);
    assertThat(hq.query("SELECT * FROM s WHERE " + typed + " > 1").notices)
        .singleElement()
        .asString()
        .contains("field '" + typed + "'")
        .endsWith("the nearest is '" + meant + "'");
  }

  @Test
  void doubleQuotedValueDrawsNoticeWithTheRightQuotes() {
    site.publish("s", READING);
    assertThat(hq.query("SELECT dev FROM s WHERE dev = \"pump\"").notices)
        .singleElement()
        .asString()
        .endsWith("write 'pump'");
  }

  @Test
  void fieldThatAnyOriginHasInAnyCaseDrawsNone() {
    site.publish("s", READING);
    hq.publish("s", Reading.of("rain", 2));
    assertThat(hq.query("SELECT \"dev\", TEMPERATURE, rain, @time FROM s").notices).isEmpty();
  }

  @Test
  void oneTimeQueryOfMisspeltStreamDrawsNoticeThatNamesTheNearest() {
    site.publish("weather", READING);
    site.publish("water", READING);
    assertThat(hq.query("SELECT * FROM Weather").notices)
        .containsExactly(
            "no broker in reach has readings of 'Weather'; the nearest stream is 'weather'");
  }

  @Test
  void subscriptionOlderThanItsStreamIsToldOnceTheReadingsCome() {
    var early = hq.watch("SELECT * FROM s WHERE temprature > 1");
    assertThat(early.notices).isEmpty();
    site.publish("s", READING);
    network.timeline.runFor(Duration.ofSeconds(30));
    site.publish("s", READING);
    assertThat(early.notices).singleElement().asString().contains("'temperature'");
  }
}
