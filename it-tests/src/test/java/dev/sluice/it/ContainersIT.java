package dev.sluice.it;

import static dev.sluice.it.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.InspectContainerResponse.ContainerState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.ImageFromDockerfile;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.lifecycle.Startables;

/** The Dockerfile's image, alone and as a network of brokers. */
@Tag(Docker.TAG)
class ContainersIT extends OwnNetwork {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static DockerClient docker;
  private static String image;

  private final Network network = Network.newNetwork();
  private final List<GenericContainer<?>> containers = new ArrayList<>();

  @BeforeAll
  static void buildTheImage() {
    Docker.require();
    docker = DockerClientFactory.instance().client();
    String base = System.getenv("BASE_IMAGE");
    image =
        new ImageFromDockerfile()
            .withFileFromPath("Dockerfile", Sandbox.CHECKOUT.resolve("Dockerfile"))
            .withFileFromPath("cli/target/" + Archive.file().getFileName(), Archive.file())
            .withBuildArgs(base == null ? Map.of() : Map.of("BASE_IMAGE", base))
            .get();
  }

  @AfterEach
  void removeContainers() {
    containers.forEach(GenericContainer::stop);
    network.close();
  }

  @Test
  void aloneItRunsUnprivilegedTellsItsHealthAndStopsCleanly() {
    GenericContainer<?> solo = container();
    solo.start();

    assertThat(shell(solo, "id -u")).isEqualTo("10001\n");
    assertThat(shell(solo, "JAVA_OPTS=-Xlog:class+load sluice status"))
        .contains("StatusCommand source: shared objects file");
    String check = solo.getContainerInfo().getConfig().getHealthcheck().getTest().get(3);
    assertThat(exec(solo, check).getExitCode()).isZero();
    assertThat(exec(solo, "SLUICE_HEARTBEAT=/etc/passwd; " + check).getExitCode()).isOne();
    Run.await("its health", () -> state(solo).getHealth().getStatus().equals("healthy"));

    docker.stopContainerCmd(solo.getContainerId()).withTimeout(60).exec();
    assertThat(state(solo).getExitCodeLong()).isZero();
  }

  @Test
  void killingAndReplacingContainersLosesNothingAndRepeatsNothing() throws IOException {
    sandbox
        .shell(
            Map.of(),
            """
            set -e
            sluice trust init
            sluice trust broker hq --backbone --host hq
            sluice trust broker north --host north
            sluice trust token admin --admin --credentials hq.credentials --credentials north.credentials
            """)
        .exits(0);
    GenericContainer<?> hq = broker("hq");
    GenericContainer<?> north = broker("north").withEnv("SLUICE_PEER", "hq:7400");
    GenericContainer<?> user =
        withLogin(container()).withCommand("sh", "-c", "echo is ready; exec sleep 600");
    Startables.deepStart(hq, north, user).join();

    // Both stay open through every kill, and must find their brokers again by themselves.
    var unused =
        inBackground(user, "sluice sub 'SELECT n FROM count' --from start --broker hq:7400 >rows");
    CompletableFuture<ExecResult> publisher =
        inBackground(
            user,
            """
            n=0
            until [ -e enough ]; do
              echo "{\\"n\\": $n}" && n=$((n + 1)) && echo $n >published
              [ $((n % 20)) != 0 ] || sleep 0.02
            done | sluice pub count --format json --broker north:7400
            """);
    for (GenericContainer<?> victim : List.of(north, hq)) {
      awaitNewRows(user);
      kill(victim);
      docker.startContainerCmd(victim.getContainerId()).exec();
    }
    awaitNewRows(user);
    shell(user, ": >enough");
    assertThat(publisher.join().getExitCode()).as("%s", publisher.join()).isZero();
    List<Integer> published = range(0, published(user));
    Run.await("every row", () -> rows(user).size() >= published.size());
    assertThat(rows(user)).isEqualTo(published);

    kill(north);
    GenericContainer<?> successor = broker("north").withVolumesFrom(north, BindMode.READ_WRITE);
    successor.start();
    String replay = shell(successor, "sluice sub 'SELECT n FROM count' --from start --to now");
    assertThat(Run.numbers(replay, "n")).isEqualTo(published);
  }

  private GenericContainer<?> container() {
    GenericContainer<?> container = new GenericContainer<>(image);
    containers.add(container);
    return container
        .withNetwork(network)
        .waitingFor(Wait.forLogMessage(".*is ready.*", 1).withStartupTimeout(PATIENCE));
  }

  private GenericContainer<?> broker(String name) throws IOException {
    GenericContainer<?> broker = withLogin(container()).withNetworkAliases(name);
    try (Stream<Path> files = Files.list(sandbox.path(name + ".credentials"))) {
      for (Path file : files.toList()) {
        broker.withCopyToContainer(readable(file), "/credentials/" + file.getFileName());
      }
    }
    return broker
        .withEnv("SLUICE_CREDENTIALS", "/credentials")
        .withEnv("SLUICE_LISTEN", "0.0.0.0:7400");
  }

  private GenericContainer<?> withLogin(GenericContainer<?> container) throws IOException {
    return container
        .withCopyToContainer(readable(sandbox.path("admin.login")), "/admin.login")
        .withEnv("SLUICE_LOGIN", "/admin.login");
  }

  /** A copy belongs to root, so the image's user can read it only if anyone may. */
  private static Transferable readable(Path file) throws IOException {
    return Transferable.of(Files.readAllBytes(file), 0100644);
  }

  private static void kill(GenericContainer<?> container) {
    docker.killContainerCmd(container.getContainerId()).exec();
    Run.await("its end", () -> !state(container).getRunning());
  }

  /** Waits until readings flow from end to end. */
  private static void awaitNewRows(GenericContainer<?> user) {
    int had = Math.max(rows(user).size(), 1000);
    Run.await("more rows", () -> rows(user).size() > had + 100);
  }

  private static int published(GenericContainer<?> user) {
    return Integer.parseInt(shell(user, "cat published").strip());
  }

  private static List<Integer> rows(GenericContainer<?> user) {
    return Run.numbers(exec(user, "cat rows").getStdout(), "n");
  }

  private static ContainerState state(GenericContainer<?> container) {
    return container.getCurrentContainerInfo().getState();
  }

  private static CompletableFuture<ExecResult> inBackground(GenericContainer<?> in, String script) {
    return CompletableFuture.supplyAsync(() -> exec(in, script), task -> new Thread(task).start());
  }

  private static String shell(GenericContainer<?> container, String script) {
    ExecResult result = exec(container, script);
    assertThat(result.getExitCode()).as("%s said %s", script, result.getStderr()).isZero();
    return result.getStdout();
  }

  private static ExecResult exec(GenericContainer<?> container, String script) {
    try {
      return container.execInContainer("sh", "-c", script);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
