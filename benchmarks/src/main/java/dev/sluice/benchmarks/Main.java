package dev.sluice.benchmarks;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The command line of {@code benchmarks/run}. */
public final class Main {
  static final String CHECKOUT_PROPERTY = "sluice.checkout";

  private final long startNanos = System.nanoTime();
  private final List<Result> results = new ArrayList<>();

  private Main() {}

  /** Runs the named benchmarks, or all. Exits with 1 unless every target tried was met. */
  public static void main(String[] args) throws Exception {
    List<Benchmark> all = Catalog.all();
    List<String> known = all.stream().map(Benchmark::name).distinct().toList();
    List<String> names = new ArrayList<>(List.of(args));
    boolean quick = names.removeIf("--quick"::equals);
    String usage = "usage: benchmarks/run [--quick] [NAME...]\nnames: " + String.join(" ", known);
    if (names.contains("--help")) {
      System.out.println(usage);
      return;
    }
    for (String name : names) {
      if (!known.contains(name)) {
        System.err.println("no benchmark is named '" + name + "'\n" + usage);
        System.exit(2);
      }
    }

    System.out.printf(
        "Java %s, %d cores. A figure is the median of its repeats (least..greatest).%n",
        Runtime.version(), Runtime.getRuntime().availableProcessors());
    if (quick) {
      System.out.println("A quick run has fewer repeats, and cuts the rows that have no target.");
    }
    IntStream chosen =
        IntStream.range(0, all.size())
            .filter(i -> names.isEmpty() || names.contains(all.get(i).name()));
    Tally tally = new Main().run(chosen.toArray(), quick);
    if (names.isEmpty()) {
      TargetsPlot.write(tally);
    }
    System.out.println(tally.summary());
    System.exit(tally.exitCode());
  }

  private Tally run(int[] indexes, boolean quick) throws IOException, InterruptedException {
    List<Fork> sleeping = new ArrayList<>();
    for (int index : indexes) {
      Fork fork = new Fork(index, quick);
      if (Catalog.all().get(index).sleeps()) {
        sleeping.add(fork);
      } else {
        finish(fork);
      }
    }
    for (Fork fork : sleeping) {
      finish(fork);
    }
    System.out.printf("%nIt took %s.%n", elapsed());
    for (Result result : results) {
      for (Verdict missed : new Tally(List.of(result)).having(Verdict.Status.MISSED)) {
        System.out.printf("Missed in %s: %s%n", result.name(), missed.row());
      }
    }
    return new Tally(results);
  }

  private void finish(Fork fork) throws IOException, InterruptedException {
    if (results.isEmpty() || !results.get(results.size() - 1).name().equals(fork.name())) {
      System.out.printf("%n%s (at %s)%n", fork.name(), elapsed());
    }
    results.add(fork.finish(System.out));
  }

  private String elapsed() {
    Duration time = Duration.ofNanos(System.nanoTime() - startNanos);
    return "%d:%02d".formatted(time.toMinutes(), time.toSecondsPart());
  }
}
