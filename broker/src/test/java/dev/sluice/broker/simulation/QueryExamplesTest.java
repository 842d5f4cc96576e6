package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the examples of {@code docs/queries.md}, across a link. */
class QueryExamplesTest {
  private static final Pattern EXAMPLES = Pattern.compile("(?s)```sql\n(.*?)```");
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");

  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
  private final Desk site = new Desk(network, "site");
  private final Desk hq = new Desk(network, "hq");

  private static String page() throws IOException {
    Path inRoot = Path.of("docs", "queries.md");
    return Files.readString(Files.exists(inRoot) ? inRoot : Path.of("..").resolve(inRoot));
  }

  private static Stream<String> examples(String text) {
    return EXAMPLES
        .matcher(text)
        .results()
        .flatMap(block -> Arrays.stream(block.group(1).split("(?<=;)\n")))
        .map(String::strip)
        .filter(sql -> !sql.isEmpty());
  }

  @TestFactory
  Stream<DynamicTest> everyExampleFindsRows() throws IOException {
    Map<String, Object> device = Map.of("id", "A1");
    List<Object> gateways = List.of(Map.of("rssi", -90));
    for (int i = 0; i < 5; i++) {
      publish("weather", i, "station", "EWR", "temp", 30.5 + i, "humid", 70);
      publish(
          "uplinks",
          i,
          "id",
          i,
          "device",
          device,
          "gateways",
          gateways,
          "muted",
          false,
          "counter",
          i);
      publish("ships", i, "lon", i % 2 == 0 ? -74.04 : 179.5, "lat", i % 2 == 0 ? 40.69 : 0.0);
      for (String stream : List.of("reads", "lower", "upper")) {
        publish(stream, i, "tag", "3DD", "site", "NAL", "species", "Chinook");
      }
    }
    hq.sql("CREATE STREAM 'tele/+/SENSOR' WITH (time = 'Time')");
    new Devices(network, "site")
        .send("tele/ewr/SENSOR", "{\"Time\":\"" + NOON + "\",\"ENERGY\":{\"Power\":640}}")
        .send("tank/sensor/level/state", "61.5")
        .deliver();
    return examples(page())
        .map(
            sql ->
                DynamicTest.dynamicTest(
                    sql,
                    () -> {
                      Desk.Tap answer = hq.query(sql);
                      assertThat(answer.failure).isNull();
                      assertThat(answer.rows).isNotEmpty();
                    }));
  }

  private void publish(String stream, int minute, Object... fields) {
    site.publish(stream, Reading.of(fields).at(NOON.plusSeconds(60L * minute)));
  }

  @Test
  void theWorkedWindowGivesTheRowsShown() throws IOException {
    String section = page().split("\n## Windows\n", 2)[1];
    List<List<List<String>>> tables =
        Arrays.stream(section.split("\n\n"))
            .filter(paragraph -> paragraph.startsWith("|"))
            .map(table -> table.lines().map(QueryExamplesTest::cells).toList())
            .toList();
    for (List<String> cells : tables.get(0).subList(2, tables.get(0).size())) {
      Reading reading = Reading.of("station", cells.get(1), "temp", Double.valueOf(cells.get(2)));
      site.publish("weather", reading.at(Instant.parse(cells.get(0))));
    }
    List<List<String>> shown = tables.get(1);
    assertThat(hq.query(examples(section).findFirst().orElseThrow()).rows)
        .map(row -> shown.get(0).stream().map(name -> String.valueOf(row.get(name))).toList())
        .isEqualTo(shown.subList(2, shown.size()));
  }

  private static List<String> cells(String line) {
    return Arrays.stream(line.replace("`", "").split("\\|")).skip(1).map(String::strip).toList();
  }
}
