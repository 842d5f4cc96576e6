package dev.sluice.benchmarks;

/** How many targets were met, missed and not tried, and how many benchmarks broke down. */
record Tally(int met, int missed, int skipped, int failed) {
  static final Tally NONE = new Tally(0, 0, 0, 0);
  static final Tally MET = new Tally(1, 0, 0, 0);
  static final Tally MISSED = new Tally(0, 1, 0, 0);
  static final Tally SKIPPED = new Tally(0, 0, 1, 0);
  static final Tally FAILED = new Tally(0, 0, 0, 1);

  Tally plus(Tally other) {
    return new Tally(
        met + other.met, missed + other.missed, skipped + other.skipped, failed + other.failed);
  }

  int exitCode() {
    return missed + failed == 0 ? 0 : 1;
  }

  String summary() {
    return "%d of %d targets met".formatted(met, met + missed)
        + (skipped == 0 ? "" : "; %d skipped".formatted(skipped))
        + (failed == 0 ? "" : "; %d of the benchmarks did not finish".formatted(failed));
  }
}
