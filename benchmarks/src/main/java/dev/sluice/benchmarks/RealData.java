package dev.sluice.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Real files that are too large to bundle, or not ours to. */
public final class RealData {
  private static final String VARIABLE = "SLUICE_BENCH_DATA";

  private RealData() {}

  /**
   * Finds a file in the folder that the environment names, or else skips rows with so many targets.
   */
  public static Optional<Path> find(String name, Report report, String row, int targets) {
    Optional<Path> file =
        Optional.ofNullable(System.getenv(VARIABLE))
            .map(folder -> Path.of(folder, name))
            .filter(Files::exists);
    if (file.isEmpty()) {
      report.skip(row, targets, VARIABLE + " names no folder with " + name);
    }
    return file;
  }
}
