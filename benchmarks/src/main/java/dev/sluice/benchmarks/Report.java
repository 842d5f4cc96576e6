package dev.sluice.benchmarks;

import java.io.PrintStream;
import java.nio.file.Path;

/** Prints a benchmark's figures, a line each as they come, and counts the targets met. */
public final class Report {
  private final PrintStream out;
  private Tally tally = Tally.NONE;

  Report(PrintStream out) {
    this.out = out;
  }

  /** Returns the root of the checkout that is being measured. */
  public static Path checkout() {
    return Path.of(System.getProperty(Main.CHECKOUT_PROPERTY));
  }

  /** Holds the ratio of our figure to a peer's against a target. */
  public void compare(String row, Figure ours, String peerName, Figure peer, Target target) {
    print(row, ours, beside(ours, peerName, peer), judge(ratio(ours, peer), target, "x"));
  }

  /** Holds a figure itself against a target. */
  public void check(String row, Figure ours, Target target) {
    print(row, ours, "", judge(ours.median(), target, ours.unit()));
  }

  /** Shows our figure beside a peer's, with no target. */
  public void show(String row, Figure ours, String peerName, Figure peer) {
    print(row, ours, beside(ours, peerName, peer), "");
  }

  /** Shows a figure that has no target. */
  public void show(String row, Figure figure) {
    print(row, figure, "", "");
  }

  /** Names a row that cannot be measured here, and why. */
  public void skip(String row, String reason) {
    tally = tally.plus(Tally.SKIPPED);
    note("%-30s skipped: %s".formatted(row, reason));
  }

  /** Prints a line of text. */
  public void note(String text) {
    out.println("  " + text);
  }

  Tally tally() {
    return tally;
  }

  private String judge(double value, Target target, String unit) {
    boolean met = target.isMetBy(value);
    tally = tally.plus(met ? Tally.MET : Tally.MISSED);
    return "target %-10s %s".formatted(target + unit, met ? "met" : "NOT MET");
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
