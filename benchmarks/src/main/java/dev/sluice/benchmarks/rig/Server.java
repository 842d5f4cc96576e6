package dev.sluice.benchmarks.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A running server.
 *
 * @param readySeconds how long it took from its command until it listened
 */
public record Server(long pid, double readySeconds) {
  /** Returns whether this system tells a process's memory, as Linux does. */
  public static boolean hasMemoryFigures() {
    return Files.exists(Path.of("/proc/self/status"));
  }

  /** Returns the memory that it holds now. */
  public double residentBytes() throws IOException {
    return statusBytes("VmRSS:");
  }

  /** Returns the most memory that it has held. */
  public double peakResidentBytes() throws IOException {
    return statusBytes("VmHWM:");
  }

  private double statusBytes(String label) throws IOException {
    return Files.readAllLines(Path.of("/proc", Long.toString(pid), "status")).stream()
        .filter(line -> line.startsWith(label))
        .mapToDouble(line -> 1024 * Double.parseDouble(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }
}
