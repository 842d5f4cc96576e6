package dev.sluice.predicate.matching;

/** How the terms of a {@link Disjunction} are found. */
public enum Access {
  /** Each in turn. */
  SCAN,
  /** Through R-trees, which are built on first use and then kept up with each change. */
  INDEX
}
