package dev.sluice.it;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A folder to run {@code bin/sluice} in. Closing it kills whatever still runs. */
final class Sandbox implements AutoCloseable {
  static final Path CHECKOUT =
      Path.of(System.getProperty("sluice.checkout", "..")).toAbsolutePath();
  static final Path LAUNCHER = CHECKOUT.resolve("bin/sluice").normalize();

  private final Path folder;
  private final List<Run> runs = new ArrayList<>();

  Sandbox(Path folder) {
    this.folder = folder;
  }

  Run sluice(String... args) {
    return sluice(Map.of(), args);
  }

  Run sluice(Map<String, String> variables, String... args) {
    return start(
        variables, Stream.concat(Stream.of(LAUNCHER.toString()), Stream.of(args)).toList());
  }

  /**
   * Runs a script in which {@code sluice} is on the path. It goes by a file, so that its text does
   * not depend on this JVM's locale.
   */
  Run shell(Map<String, String> variables, String script) {
    return start(variables, List.of("sh", write("script-" + runs.size(), script)));
  }

  /** Starts a broker on a free port, and waits until it is ready. */
  Site broker(String name, String... peers) {
    return site(name, peers).start();
  }

  /** Describes a broker, whose data folder has its name, and does not start it. */
  Site site(String name, String... peers) {
    return new Site(this, name, List.of(peers));
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  /** Writes a file, and returns its name. */
  String write(String name, String content) {
    try {
      Files.writeString(path(name), content);
      return name;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a file's text, which is empty while there is no such file. */
  String read(String name) {
    try {
      return Files.exists(path(name)) ? Files.readString(path(name)) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    runs.forEach(Run::kill);
  }

  private Run start(Map<String, String> variables, List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("SLUICE_"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("PATH", LAUNCHER.getParent() + File.pathSeparator + environment.get("PATH"));
    // Most of these processes end before the optimising compiler pays.
    environment.put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    environment.putAll(variables);
    Run run = new Run(builder);
    runs.add(run);
    return run;
  }
}
