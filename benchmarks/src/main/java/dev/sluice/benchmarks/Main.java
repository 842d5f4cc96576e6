package dev.sluice.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The command line of {@code benchmarks/run}. */
public final class Main {
  static final String CHECKOUT_PROPERTY = "sluice.checkout";

  private Main() {}

  /** Runs the named benchmarks, or all. Exits with 1 unless every target tried was met. */
  public static void main(String[] args) throws IOException, InterruptedException {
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
      System.out.println("A quick run shows that the benchmarks work. Do not quote its figures.");
    }
    Tally tally = Tally.NONE;
    for (int i = 0; i < all.size(); i++) {
      if (names.isEmpty() || names.contains(all.get(i).name())) {
        System.out.println("\n" + all.get(i).name());
        tally = tally.plus(Fork.run(i, quick));
      }
    }
    System.out.println("\n" + tally.summary());
    System.exit(tally.exitCode());
  }
}
