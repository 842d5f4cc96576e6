package dev.sluice.it;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The launcher in a checkout of its own, with a stand-in for Maven that copies the real build. */
class LauncherIT extends OwnNetwork {
  private static final String NO_SHARING = "-Xshare:off";

  @BeforeEach
  void layOutACheckout() throws IOException {
    for (String folder : List.of("my checkout/bin", "my checkout/cli/src/main", "tools")) {
      Files.createDirectories(sandbox.path(folder));
    }
    Files.copy(Sandbox.LAUNCHER, sandbox.path("my checkout/bin/sluice"), COPY_ATTRIBUTES);
    Files.createSymbolicLink(sandbox.path("tools/linked"), Path.of("../my checkout/bin/sluice"));
    sandbox.write("my checkout/cli/src/main/Source.java", "");
    sandbox.write(
        "tools/mvn",
        """
        #!/bin/sh
        echo "Maven's chatter"
        echo build >>../builds
        test ! -e ../broken && sleep 0.2 && ln -sfn "$BUILT/lib" cli/target/lib &&
          cp "$BUILT/sluice.jar" cli/target
        """);
    assertThat(sandbox.path("tools/mvn").toFile().setExecutable(true)).isTrue();
  }

  @Test
  void launchersThatStartTogetherBuildOnceAndKeepStandardOutputClean() {
    List<Run> runs = Stream.generate(() -> version(NO_SHARING)).limit(3).toList();

    runs.forEach(run -> assertThat(run.exits(0).out()).matches("sluice \\d\\S+\n"));
    assertThat(runs).filteredOn(run -> run.err().contains("building")).hasSize(1);
    assertThat(version(NO_SHARING).exits(0).err()).isEmpty();
    assertThat(sandbox.read("builds").lines()).hasSize(1);
  }

  @Test
  void aChangedSourceIsBuiltAndAFailedBuildNeverRunsTheOldOne() throws IOException {
    version(NO_SHARING).exits(0);
    Files.setLastModifiedTime(
        sandbox.path("my checkout/cli/src/main/Source.java"), FileTime.from(Instant.now()));
    sandbox.write("broken", "");

    Run failed = version(NO_SHARING).exits(1);

    assertThat(failed.err()).contains("the build failed");
    assertThat(failed.out()).isEmpty();
  }

  @Test
  void theLockOfAKilledLauncherIsBroken() {
    String script =
        "mkdir 'my checkout/cli/target' && ln -s $$ 'my checkout/cli/target/launcher.lock'";
    sandbox.shell(Map.of(), script).exits(0);

    assertThat(version(NO_SHARING).exits(0).err()).contains("building");
  }

  @Test
  void aWrongJavaHomeIsNamed() {
    assertThat(sandbox.sluice(Map.of("JAVA_HOME", "no-java"), "--version").exits(1).err())
        .contains("JAVA_HOME is no-java");
  }

  private Run version(String javaOptions) {
    return sandbox.shell(
        Map.of(
            "BUILT", Sandbox.CHECKOUT.resolve("cli/target").toString(), "JAVA_OPTS", javaOptions),
        "PATH=$PWD/tools:$PATH exec linked --version");
  }
}
