package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

/** A broker's log and heartbeat. */
class WatchingIT extends OwnNetwork {
  @Test
  void theLogHasTimedLinesOfTheChosenLevel() {
    Site hq = sandbox.broker("hq");
    Site quiet = sandbox.site("quiet", hq.address()).under("SLUICE_LOG_LEVEL=warn exec").start();
    quiet.awaitBrokers(2);

    hq.stop();

    assertThat(hq.process().err().lines())
        .allMatch(line -> line.matches("\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}\\.\\d{3}Z (INFO|WARN) .*"))
        .anyMatch(line -> line.contains("INFO Started 'hq'"))
        .anyMatch(line -> line.contains("INFO Stopped"));
    assertThat(quiet.process().untilSaid("WARN Lost the link to 'hq'").err())
        .contains("check that broker")
        .doesNotContain("INFO");
  }

  @Test
  void theHeartbeatIsRenewedAndItsFileKeepsItsText() {
    sandbox.write("beat", "mine");
    Site solo = sandbox.site("solo").under("SLUICE_HEARTBEAT=beat exec").start();
    long first = sandbox.path("beat").toFile().lastModified();

    solo.process().until(() -> sandbox.path("beat").toFile().lastModified() > first);

    assertThat(Instant.ofEpochMilli(sandbox.path("beat").toFile().lastModified())).isInTheFuture();
    assertThat(sandbox.read("beat")).isEqualTo("mine");
    solo.stop();
  }

  @Test
  void aHeartbeatThatCannotBeKeptIsNamed() {
    Run broker = sandbox.site("solo").under("SLUICE_HEARTBEAT=nowhere/beat exec").launch();

    assertThat(broker.exits(2).err()).contains("--heartbeat nowhere/beat: no such file or folder");
  }
}
