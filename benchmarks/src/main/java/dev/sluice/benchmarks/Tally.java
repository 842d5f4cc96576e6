package dev.sluice.benchmarks;

import dev.sluice.benchmarks.Verdict.Status;
import java.util.List;

/** Counts the targets of some benchmarks. A target that was skipped counts, and is not met. */
record Tally(List<Result> results) {
  List<Verdict> having(Status status) {
    return results.stream()
        .flatMap(result -> result.verdicts().stream())
        .filter(verdict -> verdict.status() == status)
        .toList();
  }

  int targets() {
    return results.stream().mapToInt(result -> result.verdicts().size()).sum();
  }

  /** A skip fails nothing, since it tells of the machine and not of Sluice. */
  int exitCode() {
    return having(Status.MISSED).isEmpty() && unfinished().isEmpty() ? 0 : 1;
  }

  String summary() {
    int missed = having(Status.MISSED).size();
    int skipped = having(Status.SKIPPED).size();
    return "%d of %d targets met".formatted(having(Status.MET).size(), targets())
        + (missed == 0 ? "" : "; %d missed".formatted(missed))
        + (skipped == 0 ? "" : "; %d skipped".formatted(skipped))
        + (unfinished().isEmpty() ? "" : "; did not finish: " + String.join(", ", unfinished()));
  }

  private List<String> unfinished() {
    return results.stream().filter(each -> !each.finished()).map(Result::name).distinct().toList();
  }
}
