package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked as a user would. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchiveIT {
  private static final String SHARED = "source: shared objects file";
  private static final Pattern LINK = Pattern.compile("(?<!!)\\[[^\\]]+]\\(([\\w./-]+)[#)]");
  private static final int ELF_MACHINE_AT = 18;
  private static final int ELF_X86_64 = 62;
  private static final int ELF_AARCH64 = 183;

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
  void everyLinkInItsPagesLeadsToAFileThatItHolds() throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).toList()) {
        assertThat(LINK.matcher(Files.readString(page)).results())
            .as("links in %s", page)
            .allSatisfy(link -> assertThat(page.resolveSibling(link.group(1))).exists());
      }
    }
  }

  @Test
  void eachLibraryWithNativeCodeHasItForX86AndForArm() throws IOException {
    Map<String, Set<Integer>> machines = new TreeMap<>();
    for (Path library : libraries()) {
      String name = library.getFileName().toString().replaceFirst("-linux-.*", "");
      try (JarFile jar = new JarFile(library.toFile())) {
        for (JarEntry file : jar.stream().filter(each -> each.getName().endsWith(".so")).toList()) {
          int machine =
              jar.getInputStream(file).readNBytes(ELF_MACHINE_AT + 1)[ELF_MACHINE_AT] & 0xff;
          machines.computeIfAbsent(name, unused -> new HashSet<>()).add(machine);
        }
      }
    }

    assertThat(machines)
        .hasSizeGreaterThanOrEqualTo(3)
        .allSatisfy((name, found) -> assertThat(found).as(name).contains(ELF_X86_64, ELF_AARCH64));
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
  void classesAreArchivedOnceForEachJavaEvenIfThatFails() {
    installJava("'%s/bin/java' \"$@\"".formatted(System.getProperty("java.home")));

    Stream.generate(this::version).limit(3).toList().forEach(ArchiveIT::assertClean);
    assertClean(version());

    assertThat(sandbox.read("loaded")).contains("dev.sluice.cli.Sluice " + SHARED);
    assertThat(exitCodes("Rehearsal")).containsExactly("0");
    assertThat(exitCodes("-Xshare:dump")).containsExactly("0");

    installJava(
        "case $* in *Rehearsal | *-Xshare:dump*) false ;; *) '%s/bin/java' \"$@\" ;; esac"
            .formatted(System.getProperty("java.home")));
    // A package manager gives a new Java the time of its build, which may be long past.
    shell("touch -t 202001010000 jre/bin/java").exits(0);

    assertClean(version());
    assertClean(version());
    assertThat(exitCodes("-Xshare:dump")).containsExactly("0", "1");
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

  /** Makes a Java that runs a command, and notes its exit code and arguments. */
  private void installJava(String command) {
    shell("mkdir -p jre/bin && touch jre/bin/java && chmod +x jre/bin/java").exits(0);
    sandbox.write(
        "jre/bin/java",
        "#!/bin/sh\n%s\ncode=$?\necho $code \"$*\" >>'%s'\nexit $code\n"
            .formatted(command, sandbox.path("calls")));
  }

  private List<String> exitCodes(String argument) {
    return sandbox
        .read("calls")
        .lines()
        .filter(call -> call.contains(argument))
        .map(call -> call.substring(0, call.indexOf(' ')))
        .toList();
  }

  private Run version() {
    return shell(
        "JAVA_HOME=jre JAVA_OPTS=-Xlog:class+load:file=loaded unpacked/bin/sluice --version");
  }

  private static void assertClean(Run version) {
    assertThat(version.exits(0).out()).isEqualTo("sluice " + Archive.VERSION + "\n");
    assertThat(version.err()).isEmpty();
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
