package dev.sluice.it;

import static dev.sluice.it.Run.numbers;
import static dev.sluice.it.Site.counting;
import static dev.sluice.it.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/**
 * Spoils files of a broker's data folder. With nobody to help, the broker must start, serve no
 * wrong reading, name each range that it lacks, and go on storing.
 */
class DamageIT extends OwnNetwork {
  private static final int COUNT = 20_000;
  private static final int READINGS_PER_BATCH = 1000;
  private static final Pattern GONE =
      Pattern.compile("readings (\\d+) to (\\d+) of 'log' at 'solo'");

  enum Harm {
    FLIP_A_BIT,
    TRUNCATE,
    DELETE
  }

  enum Past {
    /** The readings are in the write-ahead log only. */
    KILLED,
    /** A restart has moved them to the tables. */
    RESTARTED,
    /** They are in the tables, and the broker is running when the harm is done. */
    RUNNING
  }

  private final long[] noise = new Random(1).longs(COUNT).toArray();

  @ParameterizedTest
  @CsvSource({
    "KILLED,    log/*.log,      FLIP_A_BIT",
    "KILLED,    log/*.log,      TRUNCATE",
    "KILLED,    '{format,heads}', FLIP_A_BIT",
    "RESTARTED, log/*.blob,     FLIP_A_BIT",
    "RESTARTED, log/*.blob,     DELETE",
    "RESTARTED, log/*.sst,      FLIP_A_BIT",
    "RESTARTED, log/MANIFEST-*, FLIP_A_BIT",
    "RESTARTED, log/CURRENT,    DELETE",
    "RESTARTED, log/*,          TRUNCATE",
    "RUNNING,   log/*.blob,     TRUNCATE"
  })
  void damageIsNamedAndNeverServed(Past past, String files, Harm harm) throws IOException {
    Site solo = sandbox.broker("solo");
    publish(solo);
    solo.sluice("sub", "SELECT n FROM log WHERE n < 0", "--from=start", "--to=now", "--cursor=all")
        .exits(0);
    solo.process().kill();
    if (past != Past.KILLED) {
      solo.start();
    }
    if (past == Past.RESTARTED) {
      solo.stop();
    }

    spoil(files, harm);
    if (past != Past.RUNNING) {
      solo.start();
    }
    solo.publish("log", counting(COUNT, COUNT + 10));

    Run answer = solo.ask("SELECT n, noise FROM log");
    answer.succeeds();
    List<Integer> served = numbers(answer.out(), "n");
    assertThat(served).isSorted().doesNotHaveDuplicates().containsAll(range(COUNT, COUNT + 10));
    for (JsonNode row : answer.rows().subList(0, served.size() - 10)) {
      assertThat(row.get("noise").longValue()).isEqualTo(noise[row.get("n").intValue()]);
    }
    Set<Integer> lacking = new TreeSet<>(range(0, COUNT));
    served.forEach(lacking::remove);
    answer.exits(lacking.isEmpty() ? 0 : 3);
    GONE.matcher(answer.err())
        .results()
        .forEach(
            gone ->
                lacking.removeIf(
                    n -> n >= Long.parseLong(gone.group(1)) && n <= Long.parseLong(gone.group(2))));
    assertThat(lacking.size()).as("readings that %s skipped in silence", answer).isZero();

    Run resumed = solo.sluice("sub", "SELECT n FROM log", "--to=now", "--cursor=all");
    resumed.succeeds();
    assertThat(resumed.out()).isEqualTo(counting(COUNT, COUNT + 10));
  }

  @Test
  void withEveryFileCutShortItStillStartsAndStores() throws IOException {
    Site solo = sandbox.broker("solo");
    solo.publish("log", counting(0, 10));
    solo.stop();

    spoil("**", Harm.TRUNCATE);
    solo.start().publish("log", counting(10, 20));

    assertThat(solo.process().err()).contains("damaged", "set aside");
    Run answer = solo.ask("SELECT n FROM log");
    answer.succeeds();
    assertThat(answer.out()).endsWith(counting(10, 20));
  }

  private void publish(Site site) {
    try (ThinPeer peer = ThinPeer.connect(site.address())) {
      Publisher publisher = peer.publisher("log");
      for (int n = 0; n < COUNT; n++) {
        publisher.publish(Reading.of("n", n, "noise", noise[n]));
        if (n % READINGS_PER_BATCH == 0) {
          publisher.flush();
        }
      }
    }
  }

  private void spoil(String glob, Harm harm) throws IOException {
    Path folder = sandbox.path("solo");
    PathMatcher matcher = folder.getFileSystem().getPathMatcher("glob:" + glob);
    try (Stream<Path> all = Files.walk(folder)) {
      List<Path> files =
          all.filter(file -> Files.isRegularFile(file) && file.toFile().length() > 0)
              .filter(file -> matcher.matches(folder.relativize(file)))
              .toList();
      assertThat(files).isNotEmpty();
      for (Path file : files) {
        spoil(file, harm);
      }
    }
  }

  private static void spoil(Path file, Harm harm) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int inside = bytes.length / 4;
    switch (harm) {
      case FLIP_A_BIT -> {
        bytes[inside] ^= 4;
        Files.write(file, bytes);
      }
      case TRUNCATE -> Files.write(file, Arrays.copyOf(bytes, inside));
      case DELETE -> Files.delete(file);
    }
  }
}
