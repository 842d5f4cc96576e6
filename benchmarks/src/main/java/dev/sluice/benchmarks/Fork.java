package dev.sluice.benchmarks;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/** One benchmark in a JVM of its own, so that none inherits another's heap or compiled code. */
final class Fork {
  private final Benchmark benchmark;
  private final Path verdicts;
  private final Process child;

  /** Starts the benchmark at an index of the catalog. What it prints waits for {@link #finish}. */
  Fork(int index, boolean quick) throws IOException {
    benchmark = Catalog.all().get(index);
    verdicts = Files.createTempFile("sluice-verdicts", ".txt");
    verdicts.toFile().deleteOnExit();
    String[] arguments = {"" + index, "" + quick, verdicts.toString()};
    child =
        Jvm.running(Fork.class.getName(), benchmark.jvmFlags(), arguments)
            .redirectErrorStream(true)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
  }

  String name() {
    return benchmark.name();
  }

  /** Passes on what it prints, until it ends. */
  Result finish(PrintStream out) throws IOException, InterruptedException {
    child.getInputStream().transferTo(out);
    boolean finished = child.waitFor() == 0;
    List<String> lines = Files.readAllLines(verdicts);
    return new Result(name(), lines.stream().map(Verdict::parse).toList(), finished);
  }

  /** The child's side. It exits outright, since a peer's threads may linger. */
  public static void main(String[] args) {
    // The peers' clients would bury the figures.
    Logger.getLogger("").setLevel(Level.WARNING);
    try (PrintStream verdicts = new PrintStream(args[2], StandardCharsets.UTF_8)) {
      Report report = new Report(System.out, verdict -> verdicts.println(verdict.toLine()));
      Catalog.all().get(Integer.parseInt(args[0])).run(report, Boolean.parseBoolean(args[1]));
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }
}
