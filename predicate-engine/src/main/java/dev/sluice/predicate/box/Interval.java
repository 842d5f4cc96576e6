package dev.sluice.predicate.box;

import org.jspecify.annotations.Nullable;

/** The values between two cuts of one domain. It is never empty. */
public record Interval(Cut low, Cut high) {
  /** Returns the domain that the interval lies in. */
  public Domain domain() {
    return low.domain();
  }

  /** Returns the interval's only value, in the form of {@link Cut#value}, or else null. */
  public @Nullable Object onlyValue() {
    return low.enclosesOneValue(high) ? low.value() : null;
  }

  /** Returns whether the interval is all of its domain. */
  public boolean isWholeDomain() {
    return low.isUnbounded() && high.isUnbounded();
  }
}
