package dev.sluice.client;

import java.util.List;

/**
 * How a subscription ended, if it did not fail.
 *
 * @param finished true if a one-time query ran to its end; false if the subscription was closed
 * @param missing why the answer lacks readings: the texts of its first hundred distinct {@linkplain
 *     Notice#incomplete incomplete} notices
 */
public record Outcome(boolean finished, List<String> missing) {
  /** Makes an outcome with its own copy of the list. */
  public Outcome {
    missing = List.copyOf(missing);
  }

  /** Returns whether the query ran to its end with nothing missing. */
  public boolean complete() {
    return finished && missing.isEmpty();
  }
}
