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
   * Returns whether it times nothing and mostly waits. It then runs beside those that follow it in
   * the catalog, which must time nothing either.
   */
  default boolean sleeps() {
    return false;
  }

  /**
   * Measures and reports, and throws if any side gave a wrong answer.
   *
   * @param quick whether to save time, by fewer repeats and by cutting rows that have no target. A
   *     target is still judged at its own size and on warm code, or else reported as skipped.
   */
  void run(Report report, boolean quick) throws Exception;
}
