package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Sender;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every session, by its client's name and by the key that the disk knows it by. */
final class Sessions {
  private final Server server;
  // By text, since a HashMap stays quick on strings that were chosen to collide.
  private final Map<String, Map<String, Session>> byOwner = new HashMap<>();
  private final Map<Long, Session> byKey = new LinkedHashMap<>();

  Sessions(Server server) {
    this.server = server;
  }

  int size() {
    return byKey.size();
  }

  List<Session> all() {
    return List.copyOf(byKey.values());
  }

  @Nullable Session find(Session.Name name) {
    return byOwner.getOrDefault(name.owner(), Map.of()).get(name.clientId());
  }

  @Nullable Session find(long key) {
    return byKey.get(key);
  }

  Session create(Session.Name name, boolean durable) {
    long key;
    do {
      key = Sender.newKey(server.context.random());
    } while (byKey.containsKey(key));
    return add(new Session(server, key, name, durable, false));
  }

  void remove(Session session) {
    byKey.remove(session.key);
    byOwner.computeIfPresent(
        session.name.owner(),
        (owner, owned) ->
            owned.remove(session.name.clientId(), session) && owned.isEmpty() ? null : owned);
    server.sessionRoom.take(-session.name.weight());
  }

  /** Makes the saved sessions again. Parts whose session was lost to damage are removed. */
  void recall(Records records) {
    records
        .sessions()
        .forEach(
            (key, saved) -> {
              Session.Name name = new Session.Name(saved.getOwner(), saved.getClientId());
              add(new Session(server, Long.parseLong(key), name, saved.getDurable(), true))
                  .recall(saved);
            });
    records
        .subscriptions(server.saver)
        .forEach(
            (path, saved) -> {
              String[] keyAndText = path.split("/", 2);
              Session session = find(Long.parseLong(keyAndText[0]));
              if (session == null) {
                server.saver.remove(Records.SUBSCRIPTION + path);
              } else {
                session.subscriptions.recall(Subscription.of(keyAndText[1], saved));
              }
            });
    records
        .progress(Records.PROGRESS, server.saver)
        .forEach(
            (key, saved) -> {
              Session session = find(Long.parseLong(key));
              if (session == null) {
                server.saver.remove(Records.PROGRESS + key);
              } else {
                session.recall(saved);
              }
            });
  }

  private Session add(Session session) {
    byKey.put(session.key, session);
    byOwner
        .computeIfAbsent(session.name.owner(), owner -> new HashMap<>())
        .put(session.name.clientId(), session);
    server.sessionRoom.take(session.name.weight());
    return session;
  }
}
