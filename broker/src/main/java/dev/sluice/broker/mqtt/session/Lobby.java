package dev.sluice.broker.mqtt.session;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.mqtt.packet.Wire;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Every connection, and whether clients are served.
 *
 * <pre>
 * STARTING → OPEN     once all that an earlier run stored has taken effect; CONNECTs wait till then
 * either   → STOPPED  when the broker stops; no further packet is taken
 * </pre>
 */
final class Lobby {
  /** So many connections past the limit are kept until their CONNECT, to be told why. */
  private static final int MAX_BEING_REFUSED = 128;

  private final Parts parts;
  private final Sessions sessions;
  private final Set<Connection> connections = new LinkedHashSet<>();
  private @Nullable List<Runnable> untilOpen = new ArrayList<>();
  private @Nullable Feeds feeds;
  private boolean stopped;

  Lobby(Parts parts, Sessions sessions) {
    this.parts = parts;
    this.sessions = sessions;
  }

  Sessions sessions() {
    return sessions;
  }

  Feeds feeds() {
    return requireNonNull(feeds, "a client came before the server had its feeds");
  }

  void setFeeds(Feeds feeds) {
    this.feeds = feeds;
  }

  Connection enter(Wire wire, Doorstep doorstep) {
    Connection connection = new Connection(parts, this, wire, doorstep);
    connections.add(connection);
    if (stopped || size() > parts.context().limits().connections() + MAX_BEING_REFUSED) {
      parts.context().count(Counter.REFUSED_CONNECTIONS);
      connection.abandon();
    }
    return connection;
  }

  void leave(Connection connection) {
    connections.remove(connection);
  }

  int size() {
    return connections.size();
  }

  boolean isOverfull() {
    return size() > parts.context().limits().connections();
  }

  boolean hasOpened() {
    return untilOpen == null;
  }

  /** Runs a task once it has opened, which may be at once. */
  void whenOpen(Runnable task) {
    if (untilOpen == null) {
      task.run();
    } else {
      untilOpen.add(task);
    }
  }

  /** Starts each saved session's wait for its client, and lets clients in. */
  void open() {
    List<Runnable> waiting = untilOpen;
    if (waiting != null && !stopped) {
      untilOpen = null;
      sessions.all().forEach(Session::leave);
      waiting.forEach(Runnable::run);
    }
  }

  void stop() {
    stopped = true;
  }

  boolean isStopped() {
    return stopped;
  }

  void closeAll() {
    List.copyOf(connections).forEach(Connection::abandon);
  }
}
