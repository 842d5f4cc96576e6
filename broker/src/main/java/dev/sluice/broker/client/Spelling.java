package dev.sluice.broker.client;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds what a misspelt name was most likely meant to be. */
final class Spelling {
  /** Only this much of a name is compared, which bounds the work on the loop. */
  private static final int MAX_CHARS = 32;

  private Spelling() {}

  /** Returns the first of the names that the fewest edits lead to, case ignored. */
  static Optional<String> nearest(String name, List<String> known) {
    String wanted = fold(name);
    String nearest = null;
    int least = Integer.MAX_VALUE;
    for (String candidate : known) {
      String folded = fold(candidate);
      // "temp" is many edits from "temperature", yet nearer to it than to "dewp".
      boolean shortened =
          Math.min(folded.length(), wanted.length()) > 2
              && (folded.startsWith(wanted) || wanted.startsWith(folded));
      int cost = shortened ? Math.min(3, 2 * edits(wanted, folded)) : 2 * edits(wanted, folded);
      if (cost < least) {
        least = cost;
        nearest = candidate;
      }
    }
    return Optional.ofNullable(nearest);
  }

  private static String fold(String name) {
    return name.substring(0, Math.min(name.length(), MAX_CHARS)).toLowerCase(Locale.ROOT);
  }

  /** Counts characters put in, left out, changed, or swapped with their neighbour. */
  private static int edits(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        int best = i + j;
        if (i > 0 && j > 0) {
          int change = a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1;
          best =
              Math.min(cost[i - 1][j - 1] + change, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
        }
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          best = Math.min(best, cost[i - 2][j - 2] + 1);
        }
        cost[i][j] = best;
      }
    }
    return cost[a.length()][b.length()];
  }
}
