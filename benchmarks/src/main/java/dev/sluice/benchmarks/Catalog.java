package dev.sluice.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** Every benchmark, in the order of a full run. */
final class Catalog {
  private Catalog() {}

  static List<Benchmark> all() {
    List<Benchmark> all = new ArrayList<>();
    // The predicate engine alone.

    // The poster's experiments.

    // Whole systems.

    return all;
  }
}
