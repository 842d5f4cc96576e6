package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The network of docker-compose.yml, under a project name and on ports of its own. */
@Tag(Docker.TAG)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ComposeIT {
  private static final List<String> BROKERS = List.of("hq", "north", "south");

  /** Compose may be a program of its own. No test has a terminal. */
  private static final String DOCKER =
      """
      set -e
      docker() {
        [ "$1" != compose ] || command docker compose version >/dev/null 2>&1 ||
          { shift && docker-compose "$@"; return; }
        command docker "$@"
      }
      """;

  private final Page readme = Page.of(Sandbox.CHECKOUT.resolve("README.md"));
  private final Map<String, String> variables =
      Map.of(
          "COMPOSE_FILE", Sandbox.CHECKOUT.resolve("docker-compose.yml").normalize().toString(),
          "COMPOSE_PROJECT_NAME", "sluice-test-" + UUID.randomUUID(),
          "HQ_PORT", "0",
          "HQ_HTTP_PORT", "0",
          "HQ_MQTT_PORT", "0");
  private Sandbox sandbox;
  private String firstOutput;

  @BeforeAll
  void startAsTheReadmeSays(@TempDir Path folder) {
    Docker.require();
    var unused = Archive.file();
    sandbox = new Sandbox(folder);
    firstOutput = shell(readme.blockWith("docker compose up").replaceFirst("mvn .*\n", ""));
  }

  @AfterAll
  void removeIt() {
    if (sandbox != null) {
      shell("docker compose down --volumes --rmi all --timeout 0");
      sandbox.close();
    }
  }

  @Test
  void hqGetsTheSensorsOfBothSites() {
    assertThat(firstOutput).contains("\"north\"", "\"south\"");
  }

  @Test
  void whatAnyBrokerTakesReachesHqAndOutlastsTheContainers() {
    for (String name : BROKERS) {
      shell(
          "echo '{\"at\": \"%1$s\"}' | docker compose exec -T %1$s sluice pub notes"
              .formatted(name));
    }
    assertThat(notesAt("north")).containsExactly("north");

    shell("docker compose down && docker compose up --wait && docker compose up --wait");

    assertThat(notesAt("hq")).containsExactlyInAnyOrderElementsOf(BROKERS);
  }

  @Test
  void theSdkConnectsFromTheHostAsTheReadmeShows() {
    sandbox.write(
        "Main.java",
        """
        import dev.sluice.client.*;
        import java.nio.file.Path;
        class Main { public static void main(String[] args) throws Exception { %s } }
        """
            .formatted(readme.blockWith("Login.read").replace("127.0.0.1:7400", published(7400))));
    shell(readme.blockWith("docker compose cp"));

    String printed =
        shell(
            "$JAVA_HOME/bin/java -cp '%s/*' Main.java"
                .formatted(Sandbox.CHECKOUT.resolve("cli/target/lib")));

    assertThat(printed).contains("room-");
  }

  @Test
  void itPublishesOnlyToLoopback() {
    String addresses =
        shell(
            """
            docker inspect $(docker compose ps --all --quiet) --format \\
              '{{range .HostConfig.PortBindings}}{{range .}}at {{println .HostIp}}{{end}}{{end}}'
            """);

    assertThat(addresses.lines().filter(line -> !line.isEmpty())).containsOnly("at 127.0.0.1");
  }

  @Test
  void noRunningContainerSharesAVolumeWithAnotherOrHoldsTheAuthority() {
    String volumes =
        shell(
            "docker inspect $(docker compose ps --quiet) --format '{{range .Mounts}}{{.Name}} {{end}}'");

    assertThat(List.of(volumes.strip().split("\\s+")))
        .map(name -> name.replaceFirst(".*_", ""))
        .containsExactlyInAnyOrder("hq", "north", "south", "sensors");
    shell(
        "docker compose exec -T north bash -O globstar -O failglob -c 'echo **/*.pem; ! (echo **/*.key)'");
  }

  private List<String> notesAt(String broker) {
    String rows =
        shell(
            "docker compose exec -T %s sluice sub 'SELECT * FROM notes' --from start --to now"
                .formatted(broker));
    return Run.parse(rows).stream().map(row -> row.get("at").stringValue()).toList();
  }

  private String published(int port) {
    return shell("docker compose port hq " + port).strip();
  }

  private String shell(String script) {
    Run run = sandbox.shell(variables, DOCKER + "{\n" + script + "\n} </dev/null");
    assertThat(run.succeeds()).as("%s in %s", script, run).isTrue();
    return run.out();
  }
}
