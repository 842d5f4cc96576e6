package dev.sluice.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes the command that starts another JVM like this one. */
public final class Jvm {
  private Jvm() {}

  /** Returns a process, yet to be started, that runs a class of this JVM's class path. */
  public static ProcessBuilder running(String mainClass, List<String> flags, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.add("-D" + Main.CHECKOUT_PROPERTY + "=" + Report.checkout());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }
}
