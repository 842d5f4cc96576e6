package dev.sluice.client;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Queries that are in force. Each matching reading comes once, in its origin's order, across
 * reconnects. Thread-safe.
 */
public interface Subscription extends AutoCloseable {
  /**
   * Returns the cursor that covers exactly the readings whose callbacks have returned. It can be
   * asked for at any time, also after the end.
   */
  Cursor cursor();

  /** Returns the names that its queries select, each once and in order. A {@code *} adds none. */
  List<String> selectedNames();

  /**
   * Waits for the end: until a one-time query has had all its rows, or the subscription is closed.
   *
   * @throws SluiceException if it failed; if a callback threw, that is the cause
   * @throws IllegalStateException if called from a callback, where it would wait for ever
   */
  Outcome await();

  /**
   * Returns a future of what {@link #await} returns or throws. Stages that depend on it may run on
   * the callback thread.
   */
  CompletableFuture<Outcome> ended();

  /**
   * Ends the subscription, and waits for its running callback, unless that is the caller. No
   * callback starts afterwards. Closing again does nothing.
   */
  @Override
  void close();
}
