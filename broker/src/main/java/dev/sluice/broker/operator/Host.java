package dev.sluice.broker.operator;

import com.google.protobuf.ByteString;
import dev.sluice.broker.routing.Site;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.Map;

/**
 * An operator's subscription: where it reads, and where its rows go. Used on the loop.
 *
 * <p>The subscriber's cursor is the last checkpoint, and the number of rows dealt with since. So
 * <b>the rows that follow a checkpoint must depend on that checkpoint alone</b>: an operator that
 * resumes from it emits them again, in the same order, and the host drops those that were had.
 *
 * <p>If a log branches behind what the operator has seen, the host tells the subscriber, closes the
 * operator and opens another from the last checkpoint, dropping no rows.
 */
public interface Host {
  /** Returns the query. */
  Query query();

  /** Returns the condition on {@code @time} that the subscription adds for a stream. */
  Expr timeRange(String stream);

  /** Returns whether the query has an end, even one that has yet to come. */
  boolean isOneTime();

  /** Returns the state of the last checkpoint; empty if there has been none. */
  ByteString savedState();

  /**
   * Returns the rows that were had since that checkpoint, and leaves it to the operator to omit
   * them.
   */
  long takeRowsHad();

  /** Returns whether that state was saved by another query, whose text has since been edited. */
  boolean isEdited();

  /** Returns the origins of a stream that have been placed so far, by rising id. */
  List<Source> sources(String stream);

  /**
   * Returns whether no broker in reach is still being asked for a start or an end. An origin in the
   * saved state may even then be no source yet, if this broker has not heard of it.
   */
  boolean isSettled();

  /** Returns whether a one-time query's end has come, and every origin in reach has named it. */
  boolean hasEnded();

  /** Returns whether a broker has been out of reach for longer than a restart takes. */
  boolean isMissing(Site site);

  /** Returns whether the subscriber has room for rows. If not, a review follows when it has. */
  boolean isReady();

  /**
   * Moves the cursor, and counts rows from 0 again. Repeating the last checkpoint does neither.
   *
   * @param positions by origin id, the furthest that the state refers to; others stay as they were
   * @param state small, and with a version of the operator's own, since subscribers store it
   */
  void checkpoint(Map<Long, Long> positions, ByteString state);

  /**
   * Sends rows, ready or not. The two batches are of one size.
   *
   * @param fields what {@code *} stands for; a query without one gets them after its outputs
   * @param outputs a column for each output but {@code *}, under its name; absent reads as null
   */
  void emit(Batch fields, Batch outputs);

  /** Emits readings through the query's own SELECT list. */
  void select(Batch readings);

  /** Tells the subscriber something; {@code incomplete} if its answer lacks readings. */
  void notice(String text, boolean incomplete);

  /** Ends the subscription with an error. */
  void fail(String reason);

  /** Has the operator reviewed soon. Call it too when it comes into force, or finishes. */
  void review();
}
