package dev.sluice.benchmarks.match;

import dev.sluice.benchmarks.Report;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.Locale;

/** What the benchmarks of this package share: their readings, their rows' names and their JVM. */
final class Cases {
  static final int BATCH_ROWS = 1024;
  static final List<String> JVM_FLAGS = List.of("-Xms2g", "-Xmx2g", "-XX:+UseG1GC");

  private Cases() {}

  static List<Batch> readings(Workload workload) {
    return workload.readings(128, BATCH_ROWS);
  }

  static String name(Workload workload, int population) {
    return String.format(Locale.ROOT, "%s, %,d", workload, population);
  }

  static boolean isNarrowed() {
    return Report.isNarrowed();
  }

  static boolean isWanted(String name) {
    return Report.wants(name);
  }
}
