package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs every example in every command's help, with this test's ports in place of the usual ones.
 */
class ExamplesIT extends SharedBroker {
  private static final Pattern SETTLED = Pattern.compile("is ready|subscribed|sluice status");

  /** For examples to link to. They end at once, and {@code solo} would then miss them. */
  private Site apart;

  @BeforeAll
  void layOutTheFilesThatExamplesName() throws IOException {
    try (InputStream sample =
        getClass().getResourceAsStream("/dev/sluice/cli/demo/weather.csv.gz")) {
      Files.copy(sample, sandbox.path("weather.csv.gz"));
    }
    try (InputStream csv =
        new GZIPInputStream(Files.newInputStream(sandbox.path("weather.csv.gz")))) {
      Files.copy(csv, sandbox.path("weather.csv"));
    }
    sandbox.broker("copied-data").stop();
    sandbox.write("log.jsonl", Site.counting(0, 3));
    solo.sluice("pub", "weather", "weather.csv", "--time", "time_hour").exits(0);
    solo.subscribe("SELECT * FROM listed");
    sandbox.broker("neighbour", solo.address()).awaitBrokers(2);
    apart = sandbox.broker("apart");
  }

  Stream<String> examples() {
    String help = sandbox.sluice("--help").exits(0).out();
    List<String> commands =
        section(help, "Commands:").filter(line -> line.matches("  \\w.*")).toList();
    assertThat(commands).isNotEmpty();
    return Stream.concat(
            Stream.of(help),
            commands.stream()
                .map(
                    line -> sandbox.sluice(line.strip().split(" ", 2)[0], "--help").exits(0).out()))
        .flatMap(ExamplesIT::examplesIn)
        .distinct();
  }

  @ParameterizedTest
  @MethodSource("examples")
  void theExampleWorks(String example) {
    long storedBefore = stored();
    Run run =
        sandbox.shell(
            Map.of("SLUICE_BROKER", solo.address(), "SLUICE_LISTEN", "127.0.0.1:0"),
            (example.startsWith("sluice ") ? "exec " : "")
                + example
                    .replace(
                        "127.0.0.1:7400", (example.contains("--peer") ? apart : solo).address())
                    .replace("127.0.0.1:7401", "127.0.0.1:0"));

    if (example.startsWith("tail -f")) {
      run.until(() -> stored() > storedBefore).kill();
    } else if (example.matches("sluice (forget|cancel) .*")) {
      assertThat(run.exits(2).err()).containsPattern("no (broker named|subscription)");
    } else if (example.matches("sluice (broker|demo --keep|sub (?!.*--(to|help))).*")) {
      run.until(() -> SETTLED.matcher(run.out() + run.err()).find()).terminate().exits(0);
    } else {
      run.exits(0);
      assertThat(!run.out().isEmpty() || stored() > storedBefore)
          .as("%s did something", run)
          .isTrue();
    }
  }

  private long stored() {
    return solo.status().getOriginsList().stream().mapToLong(Status.Origin::getReadings).sum();
  }

  private static Stream<String> examplesIn(String help) {
    List<String> examples =
        section(help.replaceAll("\\\\\n +", ""), "Examples:").map(String::strip).toList();
    assertThat(examples).as("examples in %s", help).isNotEmpty();
    return examples.stream();
  }

  private static Stream<String> section(String help, String heading) {
    return help.lines()
        .dropWhile(line -> !line.equals(heading))
        .skip(1)
        .takeWhile(line -> line.startsWith("  "));
  }
}
