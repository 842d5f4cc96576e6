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

  /** Returns whether this system tells what a process writes, as Linux does. */
  public static boolean hasDiskFigures() {
    return Files.exists(Path.of("/proc/self/io"));
  }

  /** Returns what it has sent to disks: whole pages, each counted whenever it is made dirty. */
  public double writtenBytes() throws IOException {
    return figure("io", "write_bytes:");
  }

  /** Returns the processor time that it has used. */
  public double cpuSeconds() {
    return ProcessHandle.of(pid).orElseThrow().info().totalCpuDuration().orElseThrow().toNanos()
        / 1e9;
  }

  private double statusBytes(String label) throws IOException {
    return 1024 * figure("status", label);
  }

  private double figure(String file, String label) throws IOException {
    return Files.readAllLines(Path.of("/proc", Long.toString(pid), file)).stream()
        .filter(line -> line.startsWith(label))
        .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }
}
