package dev.sluice.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Runs one benchmark in a JVM of its own, so that none inherits another's heap or compiled code.
 */
final class Fork {
  private Fork() {}

  /** Runs the benchmark at an index of the catalog, and waits for its tally. */
  static Tally run(int index, boolean quick) throws IOException, InterruptedException {
    Path result = Files.createTempFile("sluice-tally", ".txt");
    result.toFile().deleteOnExit();
    List<String> flags = Catalog.all().get(index).jvmFlags();
    Process child =
        Jvm.running(Fork.class.getName(), flags, "" + index, "" + quick, result.toString())
            .inheritIO()
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
    if (child.waitFor() != 0) {
      return Tally.FAILED;
    }
    int[] counts = Files.readAllLines(result).stream().mapToInt(Integer::parseInt).toArray();
    return new Tally(counts[0], counts[1], counts[2], 0);
  }

  /** The child's side of {@link #run}. It exits outright, since a peer's threads may linger. */
  public static void main(String[] args) {
    // The peers' clients would bury the figures.
    Logger.getLogger("").setLevel(Level.WARNING);
    Report report = new Report(System.out);
    try {
      Catalog.all().get(Integer.parseInt(args[0])).run(report, Boolean.parseBoolean(args[1]));
      Tally tally = report.tally();
      Files.write(
          Path.of(args[2]), List.of("" + tally.met(), "" + tally.missed(), "" + tally.skipped()));
      System.exit(0);
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }
}
