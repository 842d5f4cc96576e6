package dev.sluice.client;

import dev.sluice.client.session.Event;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.function.Supplier;

/**
 * Rows that arrived together, in their origin's order. A reading that several queries matched is a
 * row for each. Immutable, so it may be kept or handed to another thread.
 *
 * <p>Take each row as a {@link #reading}, or, with no object per row, as a {@link #row} of its
 * {@link #batch}.
 */
public final class Rows {
  private final Event.Rows rows;
  private final Supplier<Cursor> cursor;

  Rows(Event.Rows rows, Supplier<Cursor> cursor) {
    this.rows = rows;
    this.cursor = cursor;
  }

  /** Returns the number of rows, which is at least 1. */
  public int size() {
    return rows.size();
  }

  /** Returns the index, from 0, of the query that a row answers. */
  public int query(int index) {
    return rows.query(index);
  }

  /** Returns a row as a reading. */
  public Reading reading(int index) {
    return rows.reading(index);
  }

  /**
   * Returns the batch that holds a row, with the fields that its query selects. Queries that select
   * alike share one. Its other rows may belong to other queries.
   */
  public Batch batch(int index) {
    return rows.batch(index);
  }

  /** Returns a row's place in its {@link #batch}. */
  public int row(int index) {
    return rows.row(index);
  }

  /** Returns the subscription's cursor just after these rows. */
  public Cursor cursor() {
    return cursor.get();
  }
}
