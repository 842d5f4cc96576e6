package dev.sluice.broker.http.publish;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Context;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * The publishers that bodies without a key borrow. The log keeps a record for each one for ever, so
 * there are only as many as have been needed at once. Each client has its own, since the log counts
 * an id's batches under that client's name. Used on the loop.
 */
final class Publishers {
  /** A publisher, and the last of its numbers that is stored. */
  record Publisher(long id, long lastSequence) {}

  private final Context context;
  private final Map<String, Deque<Publisher>> idleByClient = new HashMap<>();

  Publishers(Context context) {
    this.context = context;
  }

  Publisher borrow(Principal client) {
    Deque<Publisher> idle = idleOf(client);
    return idle.isEmpty() ? new Publisher(context.random().nextLong(), 0) : idle.pop();
  }

  /** Takes back one whose later numbers are certainly not stored. */
  void giveBack(Principal client, Publisher publisher) {
    idleOf(client).push(publisher);
  }

  private Deque<Publisher> idleOf(Principal client) {
    return idleByClient.computeIfAbsent(client.name(), name -> new ArrayDeque<>());
  }
}
