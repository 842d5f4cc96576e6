package dev.sluice.broker.operator;

import dev.sluice.broker.routing.Origin;

/** Runs one query that is more than a filter, for one subscriber. Used on the loop. */
public interface Operator {
  /**
   * Gets as far as it can. Called at the start, after {@link Host#review}, and whenever sources,
   * reach or credit may have changed.
   */
  void review();

  /** Returns whether each source in reach is known to be at work on the query. */
  boolean isInForce();

  /** Returns whether a one-time query has emitted all that it can. Asked once it is settled. */
  boolean isFinished();

  /** Returns whether a finished query's answer holds all of a source. */
  boolean isComplete(Origin origin);

  /** Returns the furthest position of an origin on which any of its state or questions rests. */
  long furthest(Origin origin);

  /** Returns how many readings it is known to be behind. */
  long lag();

  /** Withdraws its questions and frees its state. The host ignores it from now on. */
  void close();
}
