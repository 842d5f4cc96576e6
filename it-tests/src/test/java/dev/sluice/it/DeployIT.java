package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Follows docs/deploy.md word for word, from the unpacked archive, on four machines. */
class DeployIT extends OwnNetwork {
  /** The comment that starts each block of commands, and the machines that it means. */
  private static final Map<String, List<String>> PLACES =
      Map.of(
          "# On every machine", List.of("hq", "north", "south", "own"),
          "# On your computer", List.of("own"),
          "# On hq", List.of("hq"),
          "# On north", List.of("north"),
          "# On north and south", List.of("north", "south"),
          "# In a checkout", List.of());

  private final Map<String, Machine> machines = new LinkedHashMap<>();

  @Test
  void everyCommandWorksAndPrintsWhatThePageShows() {
    String promtool = Programs.require("promtool").toString();
    Programs.require("curl");
    Run theSwitch = Machine.newSwitch(sandbox);
    sandbox.shell(Map.of(), "tar -xzf '" + Archive.file() + "'").exits(0);
    Path unpacked = sandbox.path(Archive.FOLDER);
    for (String name : PLACES.get("# On every machine")) {
      machines.put(name, new Machine(sandbox, theSwitch, name, machines.size() + 1, unpacked));
    }
    Page page = Page.of(unpacked.resolve("docs/deploy.md"));

    String printed = null;
    for (Page.Block block : page.blocks()) {
      if (block.language().equals("text") && printed != null) {
        assertThat(printed.lines()).containsAll(block.text().lines().toList());
      }
      printed = block.language().equals("sh") ? follow(block.text()) : null;
    }

    checkMetrics(page, promtool);
    checkThatMetricsKeepToGrants();
  }

  private String follow(String commands) {
    List<String> names = PLACES.get(commands.lines().findFirst().orElseThrow());
    assertThat(names).as("where to run %s", commands).isNotNull();
    String printed =
        names.parallelStream()
            .map(name -> machines.get(name).run(commands))
            .collect(Collectors.joining());
    if (commands.endsWith("&\n")) {
      names.forEach(
          name -> machines.get(name).awaitSaid(name.equals("hq") ? "is ready" : "Linked to 'hq'"));
    }
    return printed;
  }

  private void checkMetrics(Page page, String promtool) {
    Path home = sandbox.path("homes/hq/sluice");
    sandbox.write(home + "/prometheus.yml", page.blockWith("scrape_configs"));
    sandbox.write(home + "/rules.yml", page.blockWith("- alert"));
    machines
        .get("hq")
        .run(
            """
            cp credentials/authority.pem .
            %1$s check metrics <metrics.txt
            %1$s check config prometheus.yml
            %1$s check rules rules.yml
            """
                .formatted(promtool));

    String metrics = sandbox.read(home + "/metrics.txt");
    assertThat(metrics)
        .containsPattern("sluice_link_received_readings_total\\{peer=\"south\"} 1.0")
        .contains("jvm_memory_used_bytes");
    Pattern.compile("sluice_\\w+[a-z]\\b")
        .matcher(sandbox.read(Archive.FOLDER + "/docs/deploy.md"))
        .results()
        .forEach(named -> assertThat(metrics).contains("# TYPE " + named.group() + " "));
  }

  private void checkThatMetricsKeepToGrants() {
    Machine hq = machines.get("hq");
    hq.run("echo '{\"n\": 1}' | sluice pub secret");
    String scrape =
        "curl -sS --cacert authority.pem -w '%{http_code}' https://localhost:7480/metrics";
    String asAdmin = "sluice trust token admin --admin --credentials credentials --print --keep";

    assertThat(hq.run(scrape)).contains("401").doesNotContain("sluice_");
    assertThat(hq.run(scrape + " --oauth2-bearer $(cat prometheus.token)"))
        .contains("{stream=\"_events\"}")
        .doesNotContain("secret");
    assertThat(hq.run(scrape + " --oauth2-bearer $(" + asAdmin + ")"))
        .contains("sluice_stream_readings_total{stream=\"secret\"} 1.0");
  }
}
