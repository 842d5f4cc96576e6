package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked as a user would. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchiveIT {
  private static final String SHARED = "source: shared objects file";

  private Sandbox sandbox;
  private Path home;

  @BeforeAll
  void unpack(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
    shell("tar -xzf '%s' && mv %s unpacked".formatted(Archive.file(), Archive.FOLDER)).exits(0);
    home = sandbox.path("unpacked");
  }

  @AfterAll
  void stop() {
    sandbox.close();
  }

  @Test
  void itHoldsTheLibrariesThatTheJarNamesAndNoOthers() throws IOException {
    try (JarFile jar = new JarFile(home.resolve("sluice.jar").toFile())) {
      String named = jar.getManifest().getMainAttributes().getValue("Class-Path");
      assertThat(libraries())
          .containsExactlyInAnyOrderElementsOf(
              Stream.of(named.split(" ")).map(home::resolve).toList());
    }
    assertThat(home.resolve("docs/deploy.md")).isNotEmptyFile();
    assertThat(home.resolve("THIRD-PARTY.txt")).content().contains("org.rocksdb:rocksdbjni");
  }

  @Test
  void eachNativeLibraryForX86HasItsTwinForArm() throws IOException {
    List<String> files = new ArrayList<>();
    for (Path library : libraries()) {
      try (JarFile jar = new JarFile(library.toFile())) {
        jar.stream()
            .map(ZipEntry::getName)
            .filter(name -> name.endsWith(".so"))
            .forEach(files::add);
      }
    }

    assertThat(files)
        .filteredOn(name -> name.matches("(?!freebsd).*(x86_64|amd64|linux64).*"))
        .hasSizeGreaterThanOrEqualTo(3)
        .map(name -> name.replace("x86_64", "aarch_64").replace("amd64", "aarch64"))
        .map(name -> name.replace("linux64", "linux-aarch64"))
        .isSubsetOf(files);
  }

  @Test
  void aBrokerRunsThroughALinkFromAReadOnlyPathWithSpacesAndNoHome() {
    Run broker =
        readOnly(
            "my programs",
            """
            ln -s 'my programs/bin/sluice' link && ln -s ../link elsewhere/sluice && cd elsewhere
            HOME="$PWD/../my programs" exec ./sluice broker --listen 127.0.0.1:0 --http off \\
              --mqtt off --log-level warn
            """);

    Site.addressOf(broker);

    assertThat(broker.terminate().exits(0).err()).isEmpty();
  }

  @Test
  void classesAreArchivedOnceAndAgainForAnotherJava() throws IOException {
    Path java = Path.of(System.getProperty("java.home"), "bin/java");
    shell(
            """
            mkdir -p jre/bin && printf '#!/bin/sh\\necho "$*" >>%s\\nexec %s "$@"\\n' >jre/bin/java
            chmod +x jre/bin/java
            """
                .formatted(sandbox.path("calls"), java))
        .exits(0);
    String command =
        "JAVA_HOME=jre JAVA_OPTS=-Xlog:class+load:file=loaded exec %s/bin/sluice --version";

    List<Run> together =
        Stream.generate(() -> shell(command.formatted("unpacked"))).limit(3).toList();
    for (Run run : together) {
      assertThat(run.exits(0).out()).isEqualTo("sluice " + Archive.VERSION + "\n");
      assertThat(run.err()).isEmpty();
    }
    shell(command.formatted("unpacked")).exits(0);
    assertThat(sandbox.read("loaded")).contains("dev.sluice.cli.Sluice " + SHARED);
    assertThat(dumps()).isEqualTo(1);

    // A package manager gives a new Java the time of its build, which may be long past.
    shell("touch -t 202001010000 jre/bin/java").exits(0);
    shell(command.formatted("unpacked")).exits(0);
    assertThat(dumps()).isEqualTo(2);
  }

  @Test
  void theRehearsalRunsEveryCommandToItsEnd() {
    String rehearse =
        "$JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=. -cp unpacked/sluice.jar"
            + " dev.sluice.cli.launch.Rehearsal";

    Run run = shell(rehearse);

    assertThat(run.succeeds()).as("%s", run).isTrue();
  }

  @Test
  void bashCompletesCommandsAndTheirOptions() {
    sandbox.write(
        "complete",
        """
        source unpacked/completion/sluice.bash
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
        _complete_sluice
        echo "${COMPREPLY[@]}"
        """);

    assertThat(shell("bash complete sluice bro").exits(0).out()).isEqualTo("broker\n");
    assertThat(shell("bash complete sluice sub --cur").exits(0).out()).isEqualTo("--cursor\n");
  }

  @Test
  void systemdAcceptsTheUnitAndFindsItWellConfined() {
    String analyze = Programs.require("systemd-analyze").toString();
    shell(
            "sed 's#=/opt/sluice#=%s#' unpacked/systemd/sluice.service >sluice.service"
                .formatted(home))
        .exits(0);

    assertThat(shell(analyze + " verify ./sluice.service").exits(0).err())
        .doesNotContain("sluice.service");
    shell(analyze + " security --offline=true --threshold=20 ./sluice.service").exits(0);
  }

  private long dumps() {
    return sandbox.read("calls").lines().filter(call -> call.contains("-Xshare:dump")).count();
  }

  private List<Path> libraries() throws IOException {
    try (Stream<Path> files = Files.list(home.resolve("lib"))) {
      return files.toList();
    }
  }

  /** Runs a script that sees the unpacked folder under another name, where not even root writes. */
  private Run readOnly(String name, String script) {
    String mount = "mount --bind -o ro unpacked '" + name + "'";
    shell("mkdir -p elsewhere '" + name + "'").exits(0);
    sandbox.write("mounting", mount);
    if (!shell("unshare -rm sh mounting").succeeds()) {
      Programs.skip("this user may not mount a folder");
    }
    sandbox.write("mounted", mount + "\nunset XDG_CACHE_HOME\n" + script);
    return shell("exec unshare -rm sh mounted");
  }

  private Run shell(String script) {
    return sandbox.shell(Map.of(), script);
  }
}
