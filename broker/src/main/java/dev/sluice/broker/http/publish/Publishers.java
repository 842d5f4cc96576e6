package dev.sluice.broker.http.publish;

import dev.sluice.broker.edge.Context;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The publishers that bodies without a key borrow. The log keeps a record for each one for ever, so
 * there are only as many as have been needed at once. Used on the loop.
 */
final class Publishers {
  /** A publisher, and the last of its numbers that is stored. */
  record Publisher(long id, long lastSequence) {}

  private final Context context;
  private final Deque<Publisher> idle = new ArrayDeque<>();

  Publishers(Context context) {
    this.context = context;
  }

  Publisher borrow() {
    return idle.isEmpty() ? new Publisher(context.random().nextLong(), 0) : idle.pop();
  }

  /** Takes back one whose later numbers are certainly not stored. */
  void giveBack(Publisher publisher) {
    idle.push(publisher);
  }
}
