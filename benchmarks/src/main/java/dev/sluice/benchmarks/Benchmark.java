package dev.sluice.benchmarks;

import java.util.List;

/** Something that {@code benchmarks/run} can measure. Its constructor does no work. */
public interface Benchmark {
  /** Returns the name that selects it. The parts of one experiment may share a name. */
  String name();

  /** Returns the flags of the fresh JVM that it runs in. */
  default List<String> jvmFlags() {
    return List.of();
  }

  /**
   * Measures and reports, and throws if any side gave a wrong answer.
   *
   * @param quick whether to do only enough work to show that the benchmark runs
   */
  void run(Report report, boolean quick) throws Exception;
}
