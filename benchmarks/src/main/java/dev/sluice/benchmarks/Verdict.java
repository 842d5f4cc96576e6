package dev.sluice.benchmarks;

/**
 * What became of one target.
 *
 * @param margin how many times better than its target the figure was, so under 1 for a miss
 */
record Verdict(String row, Status status, double margin) {
  enum Status {
    MET,
    MISSED,
    SKIPPED
  }

  static Verdict judge(String row, double value, Target target) {
    return new Verdict(
        row, target.isMetBy(value) ? Status.MET : Status.MISSED, target.margin(value));
  }

  static Verdict skipped(String row) {
    return new Verdict(row, Status.SKIPPED, Double.NaN);
  }

  /** Reads what {@link #toLine} wrote. */
  static Verdict parse(String line) {
    String[] parts = line.split(" ", 3);
    return new Verdict(parts[2], Status.valueOf(parts[0]), Double.parseDouble(parts[1]));
  }

  String toLine() {
    return status + " " + margin + " " + row;
  }
}
