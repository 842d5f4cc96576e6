package dev.sluice.cli.sub;

import dev.sluice.client.Cursor;
import dev.sluice.client.Outcome;
import dev.sluice.client.Rows;
import java.util.ArrayList;
import java.util.List;

/**
 * Carries a subscription's events, in order, from the SDK's threads to the one that writes them.
 * The writer takes all that has gathered at once, so a slow output gets fewer and larger batches.
 * When the inbox is full the SDK waits, and so the broker holds the rest back.
 */
final class Inbox {
  private static final long CAPACITY_BYTES = 4 << 20;

  /** What holding an event costs, apart from its cells. */
  private static final long EVENT_BYTES = 1024;

  sealed interface Event {}

  record Delivered(Rows rows) implements Event {}

  record Moved(Cursor cursor) implements Event {}

  record InForce(Cursor cursor) implements Event {}

  record Ended(Outcome outcome, List<String> names) implements Event {}

  record Failed(RuntimeException cause) implements Event {}

  private List<Event> events = new ArrayList<>();
  private long bytes;
  private boolean closed;

  /** Adds an event, once there is room. A closed inbox drops it. */
  synchronized void put(Event event) {
    try {
      while (bytes >= CAPACITY_BYTES && !closed) {
        wait();
      }
    } catch (InterruptedException e) {
      // To go on without this event would leave a hole behind the cursor.
      close();
      Thread.currentThread().interrupt();
    }
    if (!closed) {
      events.add(event);
      bytes += EVENT_BYTES + (event instanceof Delivered d ? d.rows().batch(0).weight() : 0);
      notifyAll();
    }
  }

  /** Takes every event, waiting a while for the first. The list may be empty. */
  @SuppressWarnings("WaitNotInLoop") // An early return is allowed.
  synchronized List<Event> take(long timeoutMillis) throws InterruptedException {
    if (events.isEmpty() && !closed) {
      wait(timeoutMillis);
    }
    List<Event> taken = events;
    events = new ArrayList<>();
    bytes = 0;
    notifyAll();
    return taken;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  synchronized boolean isClosed() {
    return closed;
  }
}
