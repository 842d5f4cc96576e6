package dev.sluice.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs the programs in {@code examples}, as their page says. */
class SdkExamplesIT extends OwnNetwork {
  @Test
  void theExamplesPrintWhatTheirPageShows() throws IOException {
    Site hq = sandbox.broker("hq");
    Site north = sandbox.broker("north", hq.address());
    Site south = sandbox.broker("south", hq.address());
    hq.awaitBrokers(3);
    List<String> shown =
        Files.readAllLines(Sandbox.CHECKOUT.resolve("examples/README.md")).stream()
            .dropWhile(line -> !line.equals("```console"))
            .skip(1)
            .takeWhile(line -> !line.equals("```"))
            .toList();
    String commands =
        shown.stream()
            .filter(line -> line.startsWith("$ "))
            .map(line -> line.substring(2))
            .collect(joining("\n"))
            .replace("127.0.0.1:7400", hq.address())
            .replace("127.0.0.1:7401", north.address())
            .replace("127.0.0.1:7402", south.address());

    Run run =
        hq.shell("set -e\nPATH=$JAVA_HOME/bin:$PATH\ncd '" + Sandbox.CHECKOUT + "'\n" + commands);

    assertThat(run.succeeds()).as("%s", run).isTrue();
    assertThat(run.out().lines())
        .hasSize(3)
        .isEqualTo(shown.stream().filter(line -> !line.startsWith("$ ")).toList());
  }
}
