package dev.sluice.benchmarks;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Prints a benchmark's figures, a line each as they come, and judges those with a target. */
public final class Report {
  private static final Pattern WANTED =
      Pattern.compile(System.getenv().getOrDefault("SLUICE_BENCH_ROWS", ""));

  private final PrintStream out;
  private final Consumer<Verdict> verdicts;

  Report(PrintStream out, Consumer<Verdict> verdicts) {
    this.out = out;
    this.verdicts = verdicts;
  }

  /** Returns the root of the checkout that is being measured. */
  public static Path checkout() {
    return Path.of(System.getProperty(Main.CHECKOUT_PROPERTY));
  }

  /** Returns whether a row's name holds the regular expression that narrows this run, if any. */
  public static boolean wants(String row) {
    return WANTED.matcher(row).find();
  }

  /** Returns whether this run is narrowed to some rows. */
  public static boolean isNarrowed() {
    return !WANTED.pattern().isEmpty();
  }

  /** Holds the ratio of our figure to a peer's against a target. */
  public void compare(String row, Figure ours, String peerName, Figure peer, Target target) {
    String verdict = judge(row + ", against " + peerName, ratio(ours, peer), target, "x");
    print(row, ours, beside(ours, peerName, peer), verdict);
  }

  /** Holds a figure itself against a target. */
  public void check(String row, Figure ours, Target target) {
    print(row, ours, "", judge(row, ours.median(), target, ours.unit()));
  }

  /** Shows our figure beside a peer's, with no target. */
  public void show(String row, Figure ours, String peerName, Figure peer) {
    print(row, ours, beside(ours, peerName, peer), "");
  }

  /** Shows a figure that has no target. */
  public void show(String row, Figure figure) {
    print(row, figure, "", "");
  }

  /** Names a target that cannot be measured here, and why. */
  public void skip(String row, String reason) {
    skip(row, 1, reason);
  }

  /** Names rows that cannot be measured here, and why. They hold so many targets, perhaps none. */
  public void skip(String row, int targets, String reason) {
    Collections.nCopies(targets, Verdict.skipped(row)).forEach(verdicts);
    note("%-30s skipped: %s".formatted(row, reason));
  }

  /** Prints a line of text. */
  public void note(String text) {
    out.println("  " + text);
  }

  private String judge(String row, double value, Target target, String unit) {
    verdicts.accept(Verdict.judge(row.strip(), value, target));
    return "target %-10s %s".formatted(target + unit, target.isMetBy(value) ? "met" : "NOT MET");
  }

  private static String beside(Figure ours, String peerName, Figure peer) {
    return "%-46s %7sx".formatted(peerName + " " + peer, Figure.format(ratio(ours, peer)));
  }

  private static double ratio(Figure ours, Figure peer) {
    return ours.median() / peer.median();
  }

  private void print(String row, Figure ours, String peer, String verdict) {
    note("%-30s %-24s %-55s  %s".formatted(row, ours, peer, verdict).stripTrailing());
  }
}
