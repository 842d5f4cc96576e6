package dev.sluice.it;

import static dev.sluice.it.Run.numbers;
import static dev.sluice.it.Site.counting;
import static dev.sluice.it.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The machine under a broker fails it: its disk fills, or its clock is wrong. */
class MachineIT extends OwnNetwork {
  private static final String MOUNT =
      "mkdir -p solo && unshare -rm sh -c 'mount -t tmpfs -o size=256m tmpfs solo && %s'";

  @Test
  void aFullDiskRefusesByNameKeepsServingAndRecoversByItself() {
    String onDisk = mountASmallDisk();
    Site solo = sandbox.site("solo").under("exec " + onDisk).start();
    Run live = solo.subscribe("SELECT n FROM log");
    solo.publish("log", counting(0, 100));

    int stored = fill(onDisk, solo, 100);
    assertThat(solo.ask("SELECT n FROM log").exits(0).out()).isEqualTo(counting(0, stored));

    shell(onDisk + " rm solo/ballast").exits(0);
    solo.process().until(() -> tryToPublish(solo, stored).succeeds());
    assertThat(numbers(live.untilRows(stored + 1).out(), "n")).isEqualTo(range(0, stored + 1));
    solo.process().kill();
    assertThat(solo.start().ask("SELECT n FROM log").exits(0).out())
        .isEqualTo(counting(0, stored + 1));
  }

  @Test
  void aBrokerStartsOnAFullDiskAndServesWhatItHas() {
    String onDisk = mountASmallDisk();
    Site solo = sandbox.site("solo").under("exec " + onDisk).start();
    solo.publish("log", counting(0, 100));
    int stored = fill(onDisk, solo, 100);

    solo.process().kill();

    assertThat(solo.start().ask("SELECT n FROM log").exits(0).out()).isEqualTo(counting(0, stored));
  }

  @Test
  void aClockAt1970IsReportedAndArrivalsRunOnFromTheLastOne() {
    String in1970 = in1970(sandbox);
    Site hq = sandbox.broker("hq");
    Site ship = sandbox.broker("ship", hq.address());
    hq.awaitBrokers(2);
    Run rows = hq.subscribe("SELECT n, @time AS arrival FROM log");
    ship.publish("log", counting(0, 10));
    ship.stop();

    ship.under(in1970).start().publish("log", counting(10, 20));

    assertThat(numbers(rows.untilRows(20).out(), "n")).isEqualTo(range(0, 20));
    assertThat(arrivals(rows)).isSorted();
    assertThat(ship.awaitEvent("clock_warning")).contains("1970");
    assertThat(ship.sluice("sub", "SELECT n FROM log", "--from=1h", "--to=now").exits(0).out())
        .isEqualTo(counting(0, 20));
  }

  @Test
  void aFirstStartIn1970StampsNoReadingBeforeTheBuild() {
    Site solo = sandbox.site("solo").under(in1970(sandbox)).start();
    Run live = solo.subscribe("SELECT @time AS arrival FROM log");

    solo.publish("log", counting(0, 1));

    assertThat(arrivals(live.untilRows(1)).get(0)).isAfter(Instant.parse("2025-01-01T00:00:00Z"));
  }

  /** Returns the words that run a command where the data folder is a disk of its own. */
  private String mountASmallDisk() {
    if (!shell(MOUNT.formatted("true")).succeeds()) {
      Programs.skip("this user may not mount a tmpfs");
    }
    Run holder = shell(MOUNT.formatted("echo $$ && exec cat")).untilRows(1);
    return "nsenter -U -m -w --preserve-credentials -t " + holder.out().strip();
  }

  /** Fills the disk, publishes until that is refused, and returns how many readings are stored. */
  private int fill(String onDisk, Site site, int storedBefore) {
    assertThat(shell(onDisk + " sh -c 'cat /dev/zero >solo/ballast'").succeeds()).isFalse();
    // The log may have set some room aside.
    for (int stored = storedBefore; ; stored++) {
      String heavy = "{\"n\":%d,\"text\":\"%s\"}\n".formatted(stored, "x".repeat(2_000_000));
      Run pub = site.sluice("pub", "log", sandbox.write("heavy.json", heavy));
      if (!pub.succeeds()) {
        assertThat(pub.exits(1).err()).contains("disk is full", "0 readings were stored");
        return stored;
      }
    }
  }

  private Run tryToPublish(Site site, int n) {
    return site.sluice("pub", "log", sandbox.write("one.json", counting(n, n + 1)));
  }

  /** Returns the words that run a command with libfaketime, in the same process. */
  static String in1970(Sandbox sandbox) {
    Run probe =
        sandbox
            .shell(Map.of(), Programs.require("faketime") + " -m -f +0 printenv LD_PRELOAD")
            .exits(0);
    return "LD_PRELOAD='%s' FAKETIME='@1970-01-02 00:00:00' FAKETIME_DONT_FAKE_MONOTONIC=1"
            .formatted(probe.out().strip())
        + " FAKETIME_FORCE_MONOTONIC_FIX=0 NO_FAKE_STAT=1 exec";
  }

  private static List<Instant> arrivals(Run rows) {
    return rows.rows().stream()
        .map(row -> Instant.parse(row.get("arrival").stringValue()))
        .toList();
  }

  private Run shell(String script) {
    return sandbox.shell(Map.of(), script);
  }
}
