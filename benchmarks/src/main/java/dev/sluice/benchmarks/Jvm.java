package dev.sluice.benchmarks;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Weighs this JVM, and makes the command that starts another like it. */
public final class Jvm {
  private Jvm() {}

  /** Returns the bytes of this JVM's heap that survive a collection. */
  public static long heapInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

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
