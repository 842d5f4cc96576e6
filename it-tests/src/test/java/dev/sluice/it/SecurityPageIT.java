package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Follows docs/security.md word for word, on a machine where its ports are free. */
class SecurityPageIT extends OwnNetwork {
  @Test
  void everyCommandWorksAndPrintsWhatThePageShows() throws IOException {
    Programs.require("curl");
    Programs.require("mosquitto_pub");
    Machine machine =
        new Machine(
            sandbox,
            Machine.newSwitch(sandbox),
            "hq",
            1,
            Files.createDirectory(sandbox.path("empty")));

    machine.run("PATH='" + Sandbox.LAUNCHER.getParent() + "':$PATH\n");

    String printed = null;
    int outputs = 0;
    for (Page.Block block : Page.of(Sandbox.CHECKOUT.resolve("docs/security.md")).blocks()) {
      if (block.language().equals("text") && printed != null) {
        assertThat(printed.lines()).containsSubsequence(block.text().lines().toList());
        outputs++;
      }
      printed =
          block.language().equals("sh") ? machine.run("{\n" + block.text() + "} 2>&1\n") : null;
    }

    assertThat(outputs).isPositive();
  }
}
